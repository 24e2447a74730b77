// Use lists are built on first request and are append-only: an entry is checked when it is read. Removing a use
// therefore costs nothing, even for a constant with thousands of users.
import { isAnnotation } from './annotations.ts';
import type { Instruction } from './instruction.ts';

let lastVisitStamp = 0;

/** Records that `user` has `value` as an operand. */
export function addUse(value: Instruction, user: Instruction): void {
  const users = value.users;
  if (users === undefined) value.users = [user];
  else if (users[users.length - 1] !== user) users.push(user);
}

/** Records the uses that `user` and its debug records make. */
export function addUses(user: Instruction): void {
  const operands = user.operands;
  for (let index = isAnnotation(user) ? 1 : 0; index < operands.length; index++) {
    const operand = operands[index];
    if (typeof operand === 'object') addUse(operand, user);
  }
  user.debugRecords?.forEach(addUses);
}

function getUseList(value: Instruction): Instruction[] | undefined {
  const module = value.parent?.module;
  if (module && !module.hasUseLists) {
    module.hasUseLists = true;
    module.forEachInLayoutOrder(addUses, { includeDebugRecords: false });
  }
  return value.users;
}

function isCurrentUser(user: Instruction, value: Instruction): boolean {
  return user.parent !== undefined && user.operands.includes(value);
}

/** Returns each current user of `value` once, and drops the stale entries of its list. */
export function collectUsers(value: Instruction): Instruction[] {
  const users = getUseList(value);
  if (!users) return [];
  const stamp = ++lastVisitStamp;
  const result: Instruction[] = [];
  let keptCount = 0;
  for (const user of users) {
    if (user.visitStamp === stamp || !isCurrentUser(user, value)) continue;
    user.visitStamp = stamp;
    users[keptCount++] = user;
    if (!user.isDebug) result.push(user);
  }
  if (keptCount < users.length) users.length = keptCount;
  return result;
}

/** Whether `value` has a user that is not a debug instruction. */
export function hasUsers(value: Instruction): boolean {
  const users = getUseList(value) ?? [];
  while (users.length > 0 && !isCurrentUser(users[users.length - 1]!, value)) users.pop();
  return users.findLast((user) => isCurrentUser(user, value) && !user.isDebug) !== undefined;
}

/** Rewrites every use of `value`, debug uses included, except those that `replacement` itself makes. */
export function replaceUses(value: Instruction, replacement: Instruction): void {
  const users = getUseList(value);
  if (!users || value === replacement) return;
  value.users = undefined;
  for (const user of users) {
    if (user.parent === undefined) continue;
    if (user === replacement && user.opcode !== 'Phi') {
      addUse(value, user);
      continue;
    }
    for (let index = user.operands.indexOf(value); index >= 0; index = user.operands.indexOf(value, index + 1)) {
      user.setOperand(index, replacement);
    }
  }
}
