/** The bundler imports a WGSL file as its text. */
declare module '*.wgsl' {
  const source: string;
  export default source;
}
