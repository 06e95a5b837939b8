/** The version in deno.json, which `deno pack` leaves out. A test holds the two equal. */
export const VERSION = "0.3.0";
