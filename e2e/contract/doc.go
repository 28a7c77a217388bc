// Package contract holds the API to its OpenAPI document, and the document to
// the one that was last released.
package contract
