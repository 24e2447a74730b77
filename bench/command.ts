/** Parses the value of an option that must be a positive integer. */
export function parseCount(optionName: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${optionName} must be a positive integer, not "${text}".`);
  return Number(text);
}

/** Runs a command's main function, and reports a failure as one message and exit status 2. */
export async function runCommand(main: () => Promise<void>): Promise<void> {
  try {
    await main();
  } catch (error) {
    console.error(`error: ${(error as Error).message}`);
    process.exitCode = 2;
  }
}
