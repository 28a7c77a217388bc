// Where the reader is, down to the search, the page and the dates, is all in the
// address: #/accounts/ID?NAME=VALUE. So Back, a reload and a shared link keep it.

function parts() {
  const [, path, query] = /^([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { path: path || "#/", parameters: new URLSearchParams(query) };
}

/**
 * @param {string} path
 * @param {URLSearchParams} parameters
 */
const address = (path, parameters) => (parameters.size ? `${path}?${parameters}` : path);

/**
 * @param {string} id
 * @param {Record<string, string>} [parameters]
 */
export const accountAddress = (id, parameters) =>
  address(`#/accounts/${encodeURIComponent(id)}`, new URLSearchParams(parameters));

export function addressedAccount() {
  const id = /^#\/accounts\/([^/]+)$/.exec(parts().path)?.[1];
  // Unlike decodeURIComponent, this takes a malformed escape as it stands.
  return id && new URLSearchParams(`id=${id}`).get("id");
}

/** @param {string} name */
export const addressParameter = (name) => parts().parameters.get(name) ?? "";

/** @param {string} name */
export const addressParameters = (name) => parts().parameters.getAll(name);

/**
 * Changes the address in place, so that Back leaves the page in one step.
 * @param {Record<string, string | string[]>} values Empty ones are removed.
 */
export function updateAddress(values) {
  const { path, parameters } = parts();
  for (const [name, value] of Object.entries(values)) {
    parameters.delete(name);
    for (const each of [value].flat().filter(Boolean)) parameters.append(name, each);
  }
  history.replaceState(history.state, "", address(path, parameters));
}
