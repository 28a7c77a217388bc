package api

import (
	_ "embed"
	"net/http"
)

//go:embed openapi.json
var openAPI []byte

func serveOpenAPI(c *call) error {
	c.send(http.StatusOK, jsonType, openAPI)
	return nil
}
