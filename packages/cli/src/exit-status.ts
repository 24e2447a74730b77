/** The exit statuses, from the lowest priority to the highest. */
export const EXIT_STATUS = { success: 0, unknown: 3, bug: 1, badInput: 2 } as const;

/** An exit status. */
export type ExitStatus = (typeof EXIT_STATUS)[keyof typeof EXIT_STATUS];

const PRIORITIES: readonly ExitStatus[] = Object.values(EXIT_STATUS);

/** Returns the status of a run in which both occur. */
export function combineExitStatuses(left: ExitStatus, right: ExitStatus): ExitStatus {
  return PRIORITIES.indexOf(left) >= PRIORITIES.indexOf(right) ? left : right;
}
