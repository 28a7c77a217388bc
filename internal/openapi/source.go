package openapi

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/internal/declared"
)

// source holds what reflection cannot see of the Go code.
type source struct {
	// comments are by "Type" and "Type.Field".
	comments map[string]string
	// constants are the text constants of each type. Those named EventX are under "Event".
	constants map[string][]any
}

func readSource(folders []string) (*source, error) {
	s := &source{comments: map[string]string{}, constants: map[string][]any{}}
	for _, folder := range folders {
		paths, err := filepath.Glob(filepath.Join(folder, "*.go"))
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			if err != nil {
				return nil, err
			}
			for _, declaration := range file.Decls {
				if group, ok := declaration.(*ast.GenDecl); ok {
					s.read(group)
				}
			}
		}
	}
	return s, nil
}

func (s *source) read(group *ast.GenDecl) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			s.comments[spec.Name.Name] = group.Doc.Text()
			if members, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range members.Fields.List {
					for _, name := range field.Names {
						s.comments[spec.Name.Name+"."+name.Name] = field.Doc.Text()
					}
				}
			}
		case *ast.ValueSpec:
			if group.Tok == token.CONST && len(spec.Values) == 1 {
				s.readConstant(spec)
			}
		}
	}
}

func (s *source) readConstant(spec *ast.ValueSpec) {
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

// prose rewrites the comment of a Go name for readers of JSON: it drops the name
// from the start, and spells the names of fields as JSON does.
func prose(comment, name string, fields []*declared.Field) string {
	text := strings.Join(strings.Fields(comment), " ")
	for _, start := range []string{name + " is the ", name + " is a ", name + " is an ", name + " is one ", name + " are the "} {
		if strings.HasPrefix(text, start) {
			return prose(title(text[len(name+" is "):]), "", fields)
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

func title(text string) string {
	text = strings.TrimSpace(text)
	return strings.ToUpper(text[:1]) + text[1:]
}
