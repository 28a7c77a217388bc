// Package sdk tests the Go, TypeScript and Python clients against the built binary, each as its users get it.
package sdk

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func inCheckout(path string) string { return testbed.MustGet(filepath.Abs("../../" + path)) }

func nodeTool(name string) string { return inCheckout("sdk/typescript/node_modules/.bin/" + name) }

func command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	// Python finds the installed package in the folder, and nothing of the checkout.
	cmd.Env = append(os.Environ(), "PYTHONPATH="+dir, "PYTHONDONTWRITEBYTECODE=1", "NO_COLOR=1", "no_proxy=127.0.0.1")
	return cmd
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	output, err := command(dir, program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return string(output)
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func copyFolder(t *testing.T, from, to string) {
	t.Helper()
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
}

// need is testbed.Need for a program that must also be able to run a line of code.
func need(t *testing.T, what, program string, probe ...string) string {
	t.Helper()
	path := testbed.Need(t, program)
	if output, err := command(inCheckout("sdk/typescript"), path, probe...).CombinedOutput(); err != nil {
		if os.Getenv("HOTLEDGER_TEST_REQUIRE") == "1" {
			t.Fatalf("this needs %s, and HOTLEDGER_TEST_REQUIRE=1:\n%s", what, output)
		}
		t.Skipf("skipped: this needs %s", what)
	}
	return path
}

func needNode(t *testing.T) string {
	t.Helper()
	return need(t, "Node 20, and npm ci in sdk/typescript", "node",
		"-e", `require.resolve("typescript"); process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)`)
}

func needPython(t *testing.T, modules string) string {
	t.Helper()
	return need(t, "Python 3.11 with "+modules, cmp.Or(os.Getenv("HOTLEDGER_TEST_PYTHON"), "python3"),
		"-c", "import sys; assert sys.version_info >= (3, 11); import "+modules)
}

// npm installs from a git URL only the package at the root, so that must describe the same client.
func TestTheRootManifestFollowsTheTypeScriptClients(t *testing.T) {
	type manifest struct {
		Name, Version, Type   string
		Dependencies, Engines map[string]string
		DevDependencies       struct{ TypeScript string }
		Exports               map[string]map[string]string
		Files                 []string
	}
	const folder = "sdk/typescript/"
	got := as[manifest](testbed.MustGet(os.ReadFile(inCheckout("package.json"))))
	want := as[manifest](testbed.MustGet(os.ReadFile(inCheckout(folder + "package.json"))))
	for condition, path := range want.Exports["."] {
		want.Exports["."][condition] = "./" + filepath.Join(folder, path)
	}
	for i, path := range want.Files {
		want.Files[i] = folder + path
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("package.json has\n%+v\nwant\n%+v", got, want)
	}
}

// installNode returns a new project that has installed the tarball of "npm pack".
func installNode(t *testing.T) string {
	t.Helper()
	source := inCheckout("sdk/typescript")
	project := t.TempDir()
	run(t, source, "npm", "pack", "--pack-destination", project)
	// Given a tarball of each dependency that the package declares, npm needs no registry.
	var manifest struct{ Dependencies map[string]string }
	if err := json.Unmarshal(testbed.MustGet(os.ReadFile(source+"/package.json")), &manifest); err != nil {
		t.Fatal(err)
	}
	for name := range manifest.Dependencies {
		run(t, source+"/node_modules", "tar", "-czf", project+"/"+name+".tgz", name)
	}
	write(t, project, "package.json", `{"type": "module"}`)
	run(
		t,
		project,
		"npm",
		append(
			[]string{"install", "--offline", "--no-audit", "--ignore-scripts"},
			testbed.MustGet(filepath.Glob(project+"/*.tgz"))...)...)
	return project
}

// installPython returns a new folder into which the wheel was installed.
func installPython(t *testing.T, python string) string {
	t.Helper()
	source := t.TempDir()
	project := t.TempDir()
	copyFolder(t, inCheckout("sdk/python"), source)
	run(t, source, python, "-m", "build", "--wheel", "--no-isolation", "--outdir", "wheel")
	run(
		t,
		project,
		python,
		"-m",
		"pip",
		"install",
		"--no-index",
		"--no-deps",
		"--target",
		project,
		testbed.MustGet(filepath.Glob(source + "/wheel/*.whl"))[0],
	)
	if _, err := os.Stat(project + "/hotledger/py.typed"); err != nil {
		t.Errorf("type checkers will ignore the wheel: %v", err)
	}
	return project
}
