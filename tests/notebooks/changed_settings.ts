// Each notebook with other settings and files, and what it must then say, worked out without Sumsift.
import { sweep } from "../sweep.ts";

const INVOICES = "Invoice,Customer,Amount\nA,X,10.50\nB,X,4.50\nC,X,15\nD,Y,7\nE,Y,8\nTotal,,45\n";

export const FILES = {
  "invoices.csv": INVOICES,
  "payments.csv": "payment,customer,amount\nP,X,15.00\nQ,Y,15\nR,Y,9\nS,Z,1\nT,Y,7\n",
  "players.csv": "name,position,team,salary,points\nAnn,G,A,5,9\nBo,G,B,3,6\nCy,F,A,4,8\n" +
    "Di,F,B,6,10\nEd,F,C,2,1\n",
};

const LINEUP = { PLAYERS: "players.csv", SIZE: 2, POSITIONS: { G: 1, F: 1 }, MOST_FROM_A_TEAM: 1 };

/** Settings at the edge of what makes sense. */
const EDGES = [
  ["2_memory", { BLOCK_COUNTS: [2], BUDGET: 1024, WORKGROUP_SIZES: [256] }, [
    /\n0 of the 2 blocks run as one batch in 1 KiB/,
    /Held to 1 KiB, it could not run/,
  ]],
  ["4_reconciliation", {
    ...{ INVOICES: "invoices.csv", PAYMENTS: "payments.csv", MOST_INVOICES: 1 },
    INVOICE_COLUMNS: { column: "amount", label: "invoice" },
  }, [/\nR +4 +6 +E +8 +8 +-1/, /3 of 5 payments .* Not met: R, S\. Invoices claimed twice: C\./]],
];

export const RUNS = [
  ["1_sum_matching", {
    // Every combination of 40 numbers from 0 to 99 meets this target, and none of the five is empty.
    ...{ ROWS: 70, WIDTH: 40, COMBINATIONS: 5, TARGET: { min: 0 } },
    ...{ FILE: "invoices.csv", PAYMENT: "22" },
  }, [
    /350 of 350 candidates match, in 70 rows; the fullest row has 5\. .* 54\.7 KiB/,
    /Note: invoices.csv: left out line 7/,
    /2 matches \(complete.*\n.*\n2, 3 +4, 5 +C, D +15, 7 +22/,
  ]],
  ["2_memory", {
    ...{ BLOCK_COUNTS: [32, 64, 128, 256, 100], VARIANTS: 50, WIDTH: 4, BUDGET: 8192 },
    ...{ WORKGROUP_SIZES: [96, 32], RULE: "return j % 10u == 0u;" },
  }, [
    /256 blocks have 1,280 matches among 12,800 candidates\. .* 200 KiB\. .* in one batch/,
    /Held to 8 KiB, it found 1,280 matches/,
    /\n[1-4]\d of the 256 blocks run as one batch in 8 KiB\. One more does not fit/,
  ]],
  ["3_unknown_size_output", {
    ...{ NUMBERS: [-1, 8, 0], SIDE: 20, LEVEL: 5, ITEMS: 1024, PERCENTS: [40, 5] },
  }, [/1 ragged row\n.*\n0 +2 +2, 4\n/, /0 points at level 5/, /4 KiB took .* 5% kept.* 40%/]],
  ["4_reconciliation", { INVOICES: "invoices.csv", PAYMENTS: "payments.csv", MOST_INVOICES: 3 }, [
    /\nP +X +15 +1 +the only one so short +2\n/,
    /\nS +Z +1 +no invoice has this customer +0\n/,
    /\nR +4 +6 +E +8 +8 +-1/,
    /3 of 5 payments .* Not met: R, S\. Invoices claimed twice: D\./,
  ]],
  ["5_formulas", {
    ...{ MASS: "180.0634", PPM: 2, MOST_PER_CARBON: { H: 4 } },
    ELEMENTS: {
      C: { mass: "12", valence: 4 },
      H: { mass: "1.007825032", valence: 1 },
      O: { mass: "15.99491462", valence: 2 },
    },
  }, [/The nearest is C6 H12 O6, -0\.066 ppm off/]],
  ["6_lineups", { ...LINEUP, CAP: 9 }, [
    /scores 14 for a salary of 7: Bo, Cy\. That is proven\. The last of the 3 found scores 7\./,
  ]],
  ["7_market_split", { EQUATIONS: [4, 12, 2], CEILING: 50, SEED: 0 }, [
    /\n2 +10 +[1-9].*\n4 +30 +[1-9].*\nLeft out as too long: m = 12 \(refused\)\.\nChart: .* below 50/,
    /4 equations over 30 items/,
  ]],
  ...sweep(EDGES, []),
];
