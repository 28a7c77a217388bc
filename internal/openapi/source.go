package openapi

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// source holds what reflection cannot see of the Go code.
type source struct {
	// comments are by "package.Type" and "package.Type.Field".
	comments map[string]string
	// constants are package ledger's text constants, by type. Those named EventX are under "Event".
	constants map[string][]string
}

// readSource reads the packages ledger and api. It must run in the folder of api.
func readSource() (*source, error) {
	apiPackage := path.Join(reflect.TypeFor[ledger.Account]().PkgPath(), "../api")
	var reader jsonschema.Reflector
	for _, folder := range []string{".", "../ledger"} {
		if err := reader.AddGoComments(apiPackage, folder, jsonschema.WithFullComment()); err != nil {
			return nil, err
		}
	}
	s := &source{comments: reader.CommentMap, constants: map[string][]string{}}
	return s, s.readConstants("../ledger")
}

// comment returns that of a field, or that of the type if the field's name is empty.
func (s *source) comment(t reflect.Type, field string) string {
	if field == "" {
		return s.comments[t.PkgPath()+"."+t.Name()]
	}
	name, _, _ := strings.Cut(t.Name(), "[") // The fields of Page[Entry] have the comments of Page's.
	return s.comments[t.PkgPath()+"."+name+"."+field]
}

func (s *source) readConstants(folder string) error {
	files, err := filepath.Glob(filepath.Join(folder, "*.go"))
	if err != nil {
		return err
	}
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.CONST {
				for _, spec := range group.Specs {
					s.readConstant(spec.(*ast.ValueSpec))
				}
			}
		}
	}
	return nil
}

func (s *source) readConstant(spec *ast.ValueSpec) {
	if len(spec.Values) != 1 {
		return
	}
	literal, ok := spec.Values[0].(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return
	}
	text, _ := strconv.Unquote(literal.Value) // The parser has accepted it.
	if t, ok := spec.Type.(*ast.Ident); ok {
		s.constants[t.Name] = append(s.constants[t.Name], text)
	} else if strings.HasPrefix(spec.Names[0].Name, "Event") {
		s.constants["Event"] = append(s.constants["Event"], text)
	}
}

var goName = regexp.MustCompile(`\b[A-Z][A-Za-z]+\b`)

// prose rewrites the comment of a Go name for readers of JSON. It drops the name
// from the start, and spells the names of fields as JSON does.
func prose(comment, name string, fields []*declared.Field) string {
	text := strings.Join(strings.Fields(comment), " ")
	for _, start := range []string{" is the ", " is a ", " is an ", " is one ", " are the "} {
		if strings.HasPrefix(text, name+start) {
			_, rest, _ := strings.Cut(strings.TrimPrefix(text, name+" "), " ")
			text = capitalized(rest)
			break
		}
	}
	return goName.ReplaceAllStringFunc(text, func(word string) string {
		for _, f := range fields {
			if f.Go.Name == word {
				return "`" + f.Name + "`"
			}
		}
		return word
	})
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
