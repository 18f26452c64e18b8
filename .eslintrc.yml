root: true
extends: eslint:recommended
env:
  es6: true
parserOptions:
  ecmaVersion: 2020
  sourceType: module
globals:
  ARGV: readonly
  BigInt: readonly
  BigInt64Array: readonly
  BigUint64Array: readonly
  TextDecoder: readonly
  TextEncoder: readonly
  clearInterval: readonly
  clearTimeout: readonly
  console: readonly
  globalThis: readonly
  imports: readonly
  log: readonly
  logError: readonly
  print: readonly
  printerr: readonly
  setInterval: readonly
  setTimeout: readonly
rules:
  eqeqeq: error
  max-len: [error, 100]
  no-unused-vars: [error, {argsIgnorePattern: ^_, varsIgnorePattern: ^_}]
  prefer-const: error
  semi: error
  # It takes every assignment after an await for a race.
  require-atomic-updates: 'off'
