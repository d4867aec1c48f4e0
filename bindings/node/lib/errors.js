"use strict";

class SqueezeError extends Error {
  code = "ERR_SQUEEZE_INTERNAL";
}

class SettingsError extends SqueezeError {
  code = /** @type {const} */ ("ERR_SQUEEZE_SETTINGS");
}

class UnknownIdError extends SqueezeError {
  code = /** @type {const} */ ("ERR_SQUEEZE_UNKNOWN_ID");
}

class StoreError extends SqueezeError {
  code = /** @type {const} */ ("ERR_SQUEEZE_STORE");
}

// The first line of a stack is written before any field is set.
for (const { prototype, name } of [SqueezeError, SettingsError, UnknownIdError, StoreError]) {
  Object.defineProperty(prototype, "name", { value: name, writable: true, configurable: true });
}

/** The error for each `FaultKind` of the native half. */
const errorOf = /** @satisfies {Record<string, (message: string) => Error>} */ ({
  Type: (message) => Object.assign(new TypeError(message), { code: "ERR_INVALID_ARG_TYPE" }),
  Value: (message) => Object.assign(new RangeError(message), { code: "ERR_INVALID_ARG_VALUE" }),
  Settings: (message) => new SettingsError(message),
  UnknownId: (message) => new UnknownIdError(message),
  Store: (message) => new StoreError(message),
  Internal: (message) => new SqueezeError(message),
});

module.exports = { SettingsError, SqueezeError, StoreError, UnknownIdError, errorOf };
