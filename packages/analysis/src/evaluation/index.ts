export { Arithmetic } from './arithmetic.ts';
export * from './constant-evaluator.ts';
export { findFloatCodec, type FloatCodec } from './float-formats.ts';
export * from './operation.ts';
export { getScalarFormat, type ScalarDomain, type ScalarFormat, type ScalarOperation } from './scalar.ts';
