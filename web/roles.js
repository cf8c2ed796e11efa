// The roles of the ensemble. A role is an index into a mix's `levels`, and the `role` of a `key` message.

export const PLAYER_ROLE = 0;
export const BOB_ROLE = 1;
/** The display name of each role. */
export const ROLE_LABELS = ["You", "BoB", "Bass", "Piano", "Drums"];
