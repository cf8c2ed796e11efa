// The client of the server's HTTP API.

/** @import { ApiFailure, ApiRequestMap, ApiResponseMap } from "./protocol.js" */
/** @import { ClipRequest, ErrorInfo, ExportRequest } from "./protocol.js" */

export const DISCONNECTED_MESSAGE = "BoB has quit. Run bob jam again, then reload this page.";
/** The server's limit on the size of a request body. */
const MAX_UPLOAD_MEGABYTES = 128;
const BYTES_PER_MEGABYTE = 1 << 20;

/** A failure that the server reported. Code branches on `info`, never on the wording of `message`. */
export class ApiError extends Error {
  /** @param {ErrorInfo} info */
  constructor(info) {
    super(info.message);
    /** The error's code and the fields that go with it. */
    this.info = info;
  }

  get code() {
    return this.info.code;
  }
}

/**
 * Sends a JSON request and returns its result. It rejects with an `ApiError` if the server reports a failure.
 * @template {keyof ApiRequestMap} Type
 * @param {Type} type
 * @param {ApiRequestMap[Type]} fields
 * @returns {Promise<ApiResponseMap[Type]>}
 */
export async function sendRequest(type, fields) {
  const response = await postBody("api/request", JSON.stringify({ type, ...fields }));
  return (await response.json()).result;
}

/**
 * Returns a clip of a listening test as a WAV file.
 * @param {ClipRequest} request
 */
export async function fetchClip(request) {
  const response = await postBody("api/clip", JSON.stringify(request));
  return response.arrayBuffer();
}

/**
 * Returns a passage of a take as a file in `request.format`.
 * @param {ExportRequest} request
 */
export async function exportPassage(request) {
  const response = await postBody("api/export", JSON.stringify(request));
  return response.blob();
}

/**
 * Imports the tunes in `file`.
 * @param {File} file
 * @returns {Promise<ApiResponseMap["importTunes"]>}
 */
export function importTunes(file) {
  return uploadFile("api/tunes", file);
}

/**
 * Imports a player file for the listening tests, and returns the player's id.
 * @param {File} file
 * @returns {Promise<ApiResponseMap["importPlayer"]>}
 */
export function importPlayer(file) {
  return uploadFile("api/players", file);
}

/**
 * Posts the contents of `file` to `route`, followed by the file's name, and returns the response's result.
 * @param {string} route
 * @param {File} file
 */
async function uploadFile(route, file) {
  if (file.size > MAX_UPLOAD_MEGABYTES * BYTES_PER_MEGABYTE) {
    const megabytes = Math.ceil(file.size / BYTES_PER_MEGABYTE);
    throw new Error(`file size of ${megabytes} MB exceeds the limit of ${MAX_UPLOAD_MEGABYTES} MB`);
  }
  const contents = await file.arrayBuffer().catch((error) => {
    throw new Error(`cannot read the file: ${error.message}`, { cause: error });
  });
  const response = await postBody(`${route}/${encodeURIComponent(file.name)}`, contents);
  return (await response.json()).result;
}

/**
 * Sends a POST request and returns its response. It rejects if the server is unreachable, if the status is
 * not a success, or if the body is an `ApiFailure`.
 * @param {string} path
 * @param {string | ArrayBuffer} body
 */
async function postBody(path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body }).catch((error) => {
    throw new Error(DISCONNECTED_MESSAGE, { cause: error });
  });
  if (!response.ok) throw new Error(await response.text());
  if (response.headers.get("Content-Type") === "application/json") {
    /** @type {Partial<ApiFailure>} */
    const { error } = await response.clone().json();
    if (error) throw new ApiError(error);
  }
  return response;
}
