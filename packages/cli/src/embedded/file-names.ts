/** Whether `path` names a JavaScript or TypeScript file. */
export function isHostFileName(path: string): boolean {
  return /\.([cm]?[jt]s|[jt]sx)$/i.test(path);
}
