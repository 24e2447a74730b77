type Method = (...args: never[]) => unknown;

/**
 * Overrides methods with own properties of single objects. A proxy would fail the brand checks of the native methods,
 * and a changed prototype would affect other devices.
 */
export class Interceptor {
  /** While false, each overridden method only calls the original. */
  isActive = true;

  /** @param onError Receives what a listener throws, which must not reach the application. */
  constructor(private readonly onError: (error: unknown) => void) {}

  /** Makes `replacement` handle the calls of the method `name`, if `target` has it. */
  replaceMethod<Args extends unknown[]>(
    target: object,
    name: string,
    replacement: (callOriginal: (...args: unknown[]) => unknown, ...args: Args) => unknown,
  ): void {
    const original = (target as Record<string, Method | undefined>)[name];
    if (!original) return;
    const callOriginal = (...args: unknown[]): unknown => Reflect.apply(original, target, args);
    const value = (...args: Args): unknown =>
      this.isActive ? replacement(callOriginal, ...args) : callOriginal(...args);
    Object.defineProperty(target, name, { value, configurable: true, writable: true });
  }

  /** Calls `listener` with the arguments after each call of the method `name` that does not throw. */
  observeCalls<Args extends unknown[]>(target: object, name: string, listener: (...args: Args) => void): void {
    this.observeResults(target, name, (_result: unknown, ...args: Args) => listener(...args));
  }

  /** Like `observeCalls`, with the result as the first argument of `listener`. */
  observeResults<ResultAndArgs extends unknown[]>(
    target: object,
    name: string,
    listener: (...args: ResultAndArgs) => void,
  ): void {
    this.replaceMethod(target, name, (callOriginal, ...args) => {
      const result = callOriginal(...args);
      this.runGuarded(() => Reflect.apply(listener, undefined, [result, ...args]));
      return result;
    });
  }

  /** Runs `action`, and passes what it throws to `onError`. */
  runGuarded(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.onError(error);
    }
  }
}
