// client.js is the TypeScript client as one file, which `make generate` writes. These are its types.
export { Hotledger } from "../../../sdk/typescript/src/client.js";
export { DoubtError, RefusalError, TransportError } from "../../../sdk/typescript/src/errors.js";
export { newKey } from "../../../sdk/typescript/src/operations.js";
