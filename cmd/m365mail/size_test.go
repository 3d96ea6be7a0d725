package main

import (
	"bytes"
	"os"
	"testing"
)

// Graph's User, and any other model that leads to the factory of Entity, makes the linker keep every model in
// the SDK. That adds two thirds to the program's size, and some MiB to an idle server.
func TestOnlyTheGraphModelsInUseAreLinked(t *testing.T) {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	program, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for model, want := range map[string]bool{"Message": true, "Entity": false} {
		if linked := bytes.Contains(program, []byte("models.Create"+model+"FromDiscriminatorValue")); linked != want {
			t.Errorf("the factory of %s is linked: %t; go build -ldflags=-dumpdep shows why", model, linked)
		}
	}
}
