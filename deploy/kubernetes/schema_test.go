// Package kubernetes holds the manifest to the types that Kubernetes makes its schema from.
package kubernetes

import (
	"fmt"
	"os"
	"strings"
	"testing"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	policy "k8s.io/api/policy/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// check decodes each object as the API server does under strict field validation.
func check(manifest string) error {
	for document := range strings.SplitSeq(manifest, "\n---\n") {
		text, err := yaml.YAMLToJSONStrict([]byte(document))
		if err != nil {
			return err
		}
		var kind meta.TypeMeta
		if err := json.UnmarshalCaseSensitivePreserveInts(text, &kind); err != nil {
			return err
		}
		object, known := map[string]any{
			"apps/v1 Deployment":            &apps.Deployment{},
			"v1 Service":                    &core.Service{},
			"policy/v1 PodDisruptionBudget": &policy.PodDisruptionBudget{},
		}[kind.APIVersion+" "+kind.Kind]
		if !known {
			return fmt.Errorf("there is no type here for %s %s", kind.APIVersion, kind.Kind)
		}
		strays, err := json.UnmarshalStrict(text, object)
		if err != nil {
			return fmt.Errorf("%s: %w", kind.Kind, err)
		}
		if len(strays) > 0 {
			return fmt.Errorf("%s: %v", kind.Kind, strays)
		}
	}
	return nil
}

func TestManifestFitsTheSchema(t *testing.T) {
	manifest, err := os.ReadFile("hotledger.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if err := check(string(manifest)); err != nil {
		t.Fatal(err)
	}
	for right, wrong := range map[string]string{
		"targetPort": "targetport", "replicas: 2": `replicas: "2"`, "512Mi": "512MB", "policy/v1": "policy/v1beta1",
	} {
		if check(strings.Replace(string(manifest), right, wrong, 1)) == nil {
			t.Errorf("%s passes for %s", wrong, right)
		}
	}
}
