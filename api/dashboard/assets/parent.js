// Finds the parent of an account that is about to be created.

import { codeOf, getAccount, reasonOf } from "./api.js";

/** @import {Account} from "../types.js" */

/**
 * @param {string} id
 * @returns {Promise<Account | undefined>} Nothing if there is no such account that the key may see.
 */
export async function findAccount(id) {
  try {
    return await getAccount(id);
  } catch (error) {
    if (["account_not_found", "invalid_request", "forbidden"].includes(codeOf(error))) return undefined;
    throw new Error(`Could not read ${id}: ${reasonOf(error)}.`);
  }
}

/**
 * The account whose id is the longest start of this one that ends before a ~.
 * @param {string} id
 * @returns {Promise<string>} Empty if there is none.
 */
export async function likelyParent(id) {
  const start = id.slice(0, Math.max(0, id.lastIndexOf("~")));
  if (!start) return "";
  return (await findAccount(start)) ? start : likelyParent(start);
}
