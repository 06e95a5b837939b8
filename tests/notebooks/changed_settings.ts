// Each notebook with other settings and files, and what it must then say, worked out without Sumsift.
import { sweep } from "../sweep.ts";

const INVOICES = "Invoice,Customer,Amount\nA,X,10.50\nB,X,4.50\nC,X,15\nD,Y,7\nE,Y,8\nTotal,,45\n";

export const FILES = {
  "invoices.csv": INVOICES,
  "payments.csv": "payment,customer,amount\nP,X,15.00\nQ,Y,15\nR,Y,9\nS,Z,1\nT,Y,7\n",
  "cased.csv": "payment,customer,amount\nP,x,4.5\n",
  "players.csv": "name,position,team,salary,points\nAnn,G,A,5,9\nBo,G,B,3,6\nCy,F,A,4,8\n" +
    "Di,F,B,6,10\nEd,F,C,2,1\n",
  "misspelt.csv": "name,position,team,salary,points\nAnn,QB,A,1,9\nBo,qb,B,1,8\nCy,RB,a,1,7\n" +
    "Di,RB,C,1,2\nEd,Q.B.,D,1,8\n",
  "rows.csv": "100,105,1,1\n1,2,3,4\n",
  "events.csv": 'px,py,pz\n"[1,2,4,8]","[0,0,0,0]","[0,0,0,0]"\n"[1]","[1]","[1]"\n',
};

const LINEUP = { PLAYERS: "players.csv", SIZE: 2, POSITIONS: { G: 1, F: 1 }, MOST_FROM_A_TEAM: 1 };

const SPARSE = {
  ...{ BLOCK_COUNTS: [16, 256], VARIANTS: 2000, BELOW: 60, WORKGROUP_SIZES: [256] },
  RULE: ({ row, masks, j }) => row.reduce((sum, x, b) => sum + x * (masks[j] >>> b & 1), 0) === 150,
};

/** Settings at the edge of what makes sense. */
const EDGES = [
  ["2_memory", { BLOCK_COUNTS: [2], BUDGET: 1024, WORKGROUP_SIZES: [256] }, [
    /No whole block fits in 1 KiB/,
    /Held to 1 KiB, it could not run/,
  ]],
  ["2_memory", { ...SPARSE, BUDGET: 2 ** 24 }, [/All 256 blocks fit in 16 MiB as one batch/]],
  ["5_reconciliation", {
    ...{ INVOICES: "invoices.csv", PAYMENTS: "payments.csv", MOST_INVOICES: 1 },
    INVOICE_COLUMNS: { column: "amount", label: "invoice" },
  }, [
    /\nR +6 +E +8\.00 +8\.00 +-1\.00/,
    /3 of 5 payments .* Not met: R, S\. Invoices claimed twice: C\./,
  ]],
];

export const RUNS = [
  // Every candidate is in this range.
  ["1_your_own_rule", { ROWS: 70, WIDTH: 20, MASKS: 5, RANGE: { low: 0, high: 2000 } }, [
    /350 of 350 candidates match, in 70 rows; the fullest row has 5\.\n.* 27\.3 KiB/,
  ]],
  ["1_your_own_rule", { FILE: "rows.csv", WIDTH: 4, MASKS: 500, RANGE: { low: 207, high: 207 } }, [
    /\n0 +\d+ +100, 105, 1, 1\n/,
    /1 of 32 candidates match, in 1 rows/,
  ]],
  ["2_memory", {
    ...{ BLOCK_COUNTS: [32, 64, 128, 256, 100], VARIANTS: 50, WIDTH: 4, BUDGET: 8192 },
    ...{ WORKGROUP_SIZES: [96, 32], RULE: ({ j }) => j % 10 === 0 },
  }, [
    /256 blocks have 1,280 matches among 12,800 candidates\. .* 200 KiB\./,
    /Held to 8 KiB, it found 1,280 matches/,
    // The masks and the fault log take 864 bytes, and a block 16 and five matches of 4 + 2 * 24.
    /\n26 of the 256 blocks fit in 8 KiB as one batch, which needs 8,048 bytes/,
  ]],
  ["2_memory", { ...SPARSE, BUDGET: 2 ** 16 }, [
    /All 256 blocks fit in 64 KiB as one batch/,
    /keeps its margin by splitting a batch of \d+ blocks/,
  ]],
  ["3_unknown_size_output", {
    ...{ NUMBERS: [-1, 8, 0], SIDE: 20, LEVEL: 5, ITEMS: 1024, PERCENTS: [40, 5] },
  }, [/1 ragged row\n.*\n0 +2 +2, 4\n/, /0 points at level 5/, /4 KiB took .* 5% kept.* 40%/]],
  // The Barker sequence of length 13 has six autocorrelations of 1, and six of 0.
  ["4_sweep_and_triples", { LENGTH: 13, BEST: 3, FILE: "events.csv" }, [
    /Of 4,096 sequences of 13 signs, the least energy is 6,/,
    /\n0 +0, 1, 3 +0\n/,
    /1 of 2 events have a triple; .* In 1, the best/,
  ]],
  ["5_reconciliation", { INVOICES: "invoices.csv", PAYMENTS: "cased.csv" }, [
    /Note: Changed "x" to "X"\./,
    /\nP +3 +B +4\.50 +4\.50\n/,
  ]],
  ["5_reconciliation", { INVOICES: "invoices.csv", PAYMENTS: "payments.csv", MOST_INVOICES: 3 }, [
    /\nP +X +15\.00 +1 +the only one so short +2\n/,
    /\nS +Z +1\.00 +no invoice has this customer +0\n/,
    /\nR +6 +E +8\.00 +8\.00 +-1\.00/,
    /3 of 5 payments .* Not met: R, S\. Invoices claimed twice: D\./,
  ]],
  ["6_formulas_and_lineups", {
    ...{ ...LINEUP, CAP: 9 },
    ...{ MASS: "180.0634", PPM: 2, MOST_PER_CARBON: { H: 4 } },
    ELEMENTS: {
      C: { mass: "12", valence: 4 },
      H: { mass: "1.007825032", valence: 1 },
      O: { mass: "15.99491462", valence: 2 },
    },
  }, [
    /The nearest is C6 H12 O6, -0\.066 ppm off/,
    /scores 14 for a salary of 7: Bo, Cy\. That is proven\. The last of the 3 found scores 7\./,
  ]],
  ["6_formulas_and_lineups", {
    ...LINEUP,
    PLAYERS: "misspelt.csv",
    POSITIONS: { QB: 1, RB: { max: 1 } },
  }, [
    /Note: Changed "qb" to "QB"\.\nNote: Changed "a" to "A"\.\nNote: left out .* "Q\.B\."/,
    /scores 15 for a salary of 2: Bo, Cy\./,
  ]],
  ["7_market_split", { EQUATIONS: [4, 12, 2], FIRST_OF: [7, 5], CEILING: 50, SEED: 0 }, [
    /\n2 +10 +[1-9].*\n4 +30 +[1-9].*\nLeft out as too long: m = 12 \(refused\)\.\n[^]*\n5 +40 .*\n7 +60 .*\nChart: .* below 50/,
    /4 equations over 30 items/,
  ]],
  ["start", { FILE: "invoices.csv", TARGET: "15" }, [
    /\n2, 3 +A, B +10\.50, 4\.50 +15\.00\n/,
    /make 15: 3\./,
  ]],
  ...sweep(EDGES, []),
];
