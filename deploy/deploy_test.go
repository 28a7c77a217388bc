// Package deploy tests what can be known of the deployment files with no
// container engine, and runs the commands that the manual gives to operators.
package deploy

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/hotledger/hotledger/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const manifests = "kubernetes/hotledger.yaml"

func read(t *testing.T, path string) string {
	t.Helper()
	return testbed.ReadFile(t, path)
}

// documents parses a YAML file, or a JSON one.
func documents(t *testing.T, path string) (all []any) {
	t.Helper()
	decoder := yaml.NewDecoder(strings.NewReader(read(t, path)))
	for {
		var document any
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return all
		}
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		all = append(all, document)
	}
}

// at follows a path of names and indexes between dots, which must exist.
func at(t *testing.T, node any, path string) any {
	t.Helper()
	for step := range strings.SplitSeq(path, ".") {
		fields, _ := node.(map[string]any)
		items, _ := node.([]any)
		node = fields[step]
		if i, err := strconv.Atoi(step); err == nil && i < len(items) {
			node = items[i]
		}
		if node == nil {
			t.Fatalf("there is no %s of %s", step, path)
		}
	}
	return node
}

func words(list any) (all []string) {
	for _, word := range list.([]any) {
		all = append(all, fmt.Sprint(word))
	}
	return all
}

// find gives the first group of each match, of which there must be one at least.
func find(t *testing.T, pattern, text string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("nothing matches %s in:\n%s", pattern, text)
	}
	return found
}

func get(t *testing.T, url string) (int, string) {
	t.Helper()
	response, err := http.Get(url)
	testbed.Must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testbed.Must(t, err)
	return response.StatusCode, string(body)
}

func TestFilesUseOnlySettingsThatServeHas(t *testing.T) {
	help := testbed.Run(t, "serve", "--help").Stdout
	for _, file := range []string{
		"Dockerfile",
		"compose.yaml",
		"hotledger.service",
		manifests,
		"../docs/operations.md",
	} {
		for _, variable := range find(t, `(HOTLEDGER_[A-Z_]+)`, read(t, file)) {
			if !strings.Contains(help, "$"+variable+")") {
				t.Errorf("%s: serve does not read %s", file, variable)
			}
		}
	}
	unit := find(t, `(?m)^ExecStart=\S+ (.*)`, read(t, "hotledger.service"))[0]
	pod := words(at(t, documents(t, manifests), "0.spec.template.spec.containers.0.args"))
	for _, arguments := range [][]string{strings.Fields(unit), pod} {
		if result := testbed.Run(t, append(arguments, "--help")...); result.Code != 0 {
			t.Errorf("%v: %s", arguments, result.Stderr)
		}
	}
}

func TestSupervisorsWaitForAGracefulShutdown(t *testing.T) {
	needed, _ := strconv.Atoi(find(t, `--shutdown-timeout=(\d+)s`, testbed.Run(t, "serve", "--help").Stdout)[0])
	pause := at(t, documents(t, manifests), "0.spec.template.spec.containers.0.lifecycle.preStop.sleep.seconds").(int)
	for _, c := range []struct {
		file, pattern string
		needed        int
	}{
		{"compose.yaml", `stop_grace_period: (\d+)s`, needed},
		{"hotledger.service", `TimeoutStopSec=(\d+)`, needed},
		{manifests, `terminationGracePeriodSeconds: (\d+)`, needed + pause},
	} {
		if given, _ := strconv.Atoi(find(t, c.pattern, read(t, c.file))[0]); given <= c.needed {
			t.Errorf("%s kills the service after %d s, and it may need %d", c.file, given, c.needed)
		}
	}
}

func TestImageHasTheModulesGoAndThePodsUser(t *testing.T) {
	dockerfile := read(t, "Dockerfile")
	image := find(t, `FROM golang:(\S+)`, dockerfile)[0]
	module := find(t, `(?m)^go (\d+\.\d+)`, read(t, "../go.mod"))[0]
	if image != module {
		t.Errorf("the image builds with Go %s, and go.mod asks for %s", image, module)
	}
	user := find(t, `(?m)^USER (\d+)`, dockerfile)[0]
	pod := fmt.Sprint(at(t, documents(t, manifests), "0.spec.template.spec.securityContext.runAsUser"))
	if user == "0" || user != pod {
		t.Errorf("the image runs as %s, and the pod as %s", user, pod)
	}
}

func TestProbesNeedNoKeyAndSelectorsMatch(t *testing.T) {
	keys := testbed.TempFile(t, "keys", "ops admin secret\n")
	server, objects := testbed.Serve(t, "--api-keys", keys), documents(t, manifests)
	for _, probe := range []string{"startupProbe", "readinessProbe", "livenessProbe"} {
		path := at(t, objects, "0.spec.template.spec.containers.0."+probe+".httpGet.path").(string)
		if status, body := get(t, server.URL+path); status != http.StatusOK {
			t.Errorf("%s: %d %s", probe, status, body)
		}
	}
	labels := fmt.Sprint(at(t, objects, "0.spec.template.metadata.labels"))
	for _, path := range []string{"0.spec.selector.matchLabels", "1.spec.selector", "2.spec.selector.matchLabels"} {
		if selector := fmt.Sprint(at(t, objects, path)); selector != labels {
			t.Errorf("%s is %s, and the pods have %s", path, selector, labels)
		}
	}
}

func TestComposeSettingsStartTheService(t *testing.T) {
	services := at(t, documents(t, "compose.yaml"), "0.services")
	password := regexp.MustCompile(`\$\{REDIS_PASSWORD.*?\}`)
	arguments := words(at(t, services, "redis.command"))[1:]
	for i := range arguments {
		arguments[i] = password.ReplaceAllString(arguments[i], "secret")
	}
	redis := testbed.Redis(t, arguments...)
	url := password.ReplaceAllString(at(t, services, "hotledger.environment.HOTLEDGER_REDIS").(string), "secret")

	// Under this ack the service warns of a Redis that evicts keys or has no AOF.
	server := testbed.Serve(t,
		"--ack", "journal",
		"--redis", strings.Replace(url, "redis:6379", redis.Addr, 1),
		"--postgres", testbed.Postgres(t, "fsync=on").URL,
	)
	_, status := get(t, server.URL+"/v1/status")
	if !strings.HasPrefix(status, `{"writable":true`) || strings.Contains(server.Log(), "WARN") {
		t.Errorf("the status is %s, and the log:\n%s", status, server.Log())
	}
}
