/** The first word of the text form. */
export const TEXT_FORMAT_NAME = 'fenceline-ir';

/** The version that follows it. */
export const TEXT_FORMAT_VERSION = 1;
