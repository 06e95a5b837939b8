import assert from "node:assert/strict";
import * as fc from "fast-check";
import { pushPlain } from "../../../io/read/amounts.ts";
import { parseWritten } from "../../../io/read/number.ts";
import { InputError } from "../../../kernels/support/errors.ts";
import { formatDecimal, toDecimal } from "../../../kernels/search/model/decimal.ts";
import { RowsBuilder } from "../../../kernels/search/model/exact_rows.ts";
import { assertReads, assertRefused, read, shown } from "./fixtures.ts";

const column = (...cells: string[]) => `id;amount\n${cells.map((c) => `A;${c}\n`).join("")}`;
const amount = { column: "amount" };

Deno.test("numbers are read as people write them", async () => {
  const forms = {
    "-1234.5": ["(1,234.50)", "1,234.50-", "−1 234,5", "-$1,234.5", "$-1234.5", "($1,234.50)"],
    "1234.5": ["1.234,50 €", "CHF 1’234.50", "R$ 1.234,5", "１２３４．５", "+1.2345E3", "'1234.5"],
    "1234567.8": ["Rs. 12,34,567.80", "1\u202f234\u202f567,8 kr", "$1,234,567.80 USD"],
    "12": ["12,-", "Fr. 12.–", "12.", "012", '"=""12"""'],
    "0.5": [".5", "$.50", "0,500", "5e-1"],
    "0": ["$ -", "-0", "(0.00)"],
    "9007199254740993": ["9007199254740993", "9,007,199,254,740,993"],
  };
  for (const [value, cells] of Object.entries(forms)) {
    for (const cell of cells) await assertReads(column(cell), value, amount);
  }
});

Deno.test("what is nearly a number is refused with its line", async () => {
  const cells = ["1,23,4", "1.2.3", "--5", "(-5)", "(5", "5%", "5 CR", "10²", "1½", "0x10", "NaN"];
  for (const cell of [...cells, "31.01.2024", "2024-01-31", "1 23", "1,234e3.5", "INV001", "5k"]) {
    await assertRefused(read(column("1", cell), amount), /line 3: .* is not a number/);
  }
  await assertRefused(read(column("1", "\x1b[31m5"), amount), /"\\u001b\[31m5"/);
  await assertRefused(read(column("1e999999999"), amount), /line 2.*exponent/);
  await assertRefused(read(column("9".repeat(5000)), amount), /line 2.*1250 digits/);
});

Deno.test("one decimal mark holds for a whole column", async () => {
  await assertReads(column("-3.000", "4.711,98"), "-3000 4711.98");
  await assertReads(column("3,000", "0.5"), "3000 0.5");
  await assertReads(column("1.250", "3,500"), "1250 3.5", { decimal: "," });
  await assertRefused(read(column("1.250", "3,500")), /line 2.*`decimal\b/);
  await assertRefused(read(column("1.5", "2,5")), /line 3: "2,5".*line 2 has "1.5"/);
  await assertRefused(read(column("1.5"), { decimal: "," }), /line 2.*`decimal\b/);
  const late = await read(column("1.250", ...Array(40_000).fill("7"), "0,5"));
  assert.match(late.text, /^1250 7 .* 0\.5$/);
  assert.match(late.notes, /comma, because line 40003/);
});

Deno.test("commas between the cells speak for a decimal point, and a note says so", async () => {
  const { text, notes } = await read('id,amount\nA,"25,000"\nB,300\n');
  assert.equal(text, "25000 300");
  assert.match(notes, /point, because commas separate/);
  await assertRefused(read('id,amount\nA,"25,000"\nB,1.250\n'), /`decimal\b/);
});

Deno.test("several currencies and suspiciously many places are pointed out", async () => {
  assert.match((await read(column("$5", "€6"))).notes, /several currencies/);
  assert.match((await read("0.30000000000000004\n")).notes, /`decimals`/);
  await assertReads("0.30000000000000004\n-1.005\n", "0.3 -1.01", { decimals: 2 });
});

Deno.test("amounts formatted for any of many countries come back exactly", async () => {
  const locales = ["en-US", "en-IN", "de-DE", "de-CH", "fr-FR", "nl-NL", "sv-SE", "pt-BR", "pl-PL"];
  const cents = fc.array(fc.bigInt(-(10n ** 17n), 10n ** 17n), { minLength: 1, maxLength: 5 });
  const style = fc.record({
    currency: fc.constantFrom("USD", "EUR", "GBP", "CHF"),
    currencyDisplay: fc.constantFrom("symbol", "code"),
    currencySign: fc.constantFrom("standard", "accounting"),
  });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...locales), style, cents, async (locale, style, cents) => {
      const format = new Intl.NumberFormat(locale, { style: "currency", ...style });
      const values = cents.map((units) => formatDecimal(units, 2));
      const cells = values.map((value) => format.format(value as `${number}`));
      await assertReads(column(...cells), values.join(" "));
    }),
    { seed: 1, numRuns: 300 },
  );
});

const scrap = fc.string({
  unit: fc.constantFrom(..."0011223456789..,,--+()e '$€−x\0", "000", "EUR"),
  maxLength: 9,
});

Deno.test("any scrap of text is a number that keeps its digits, or no number", async () => {
  await fc.assert(
    fc.property(scrap, (text) => {
      const written = parseWritten(text);
      for (const plain of [written?.["."], written?.[","]].filter((form) => form !== undefined)) {
        assert.match(plain, /^-?(\d+|\d*\.\d+)(e[+-]?\d+)?$/i);
        assert.equal(plain.replace(/\D/g, ""), text.replace(/\D/g, "") || "0");
      }
      const builder = new RowsBuilder();
      if (!pushPlain(builder, text, 46)) return;
      builder.endRow();
      const { units, places } = toDecimal(written!["."]);
      assert.deepEqual(shown(builder.finish()), [formatDecimal(units, places)]);
    }),
    { seed: 2, numRuns: 20_000 },
  );
});

Deno.test("any scraps of text in a file are read or cleanly refused", async () => {
  const glue = fc.constantFrom("\n", "\n", "\n", ",", ";", " ", "\t", '"', "\r\n", "#", "[", "a");
  const file = fc.array(fc.tuple(scrap, glue), { maxLength: 8 }).map((p) => p.flat().join(""));
  const layout = fc.constantFrom("list", "rows", "across-rows");
  await fc.assert(
    fc.asyncProperty(file, layout, async (text, layout) => {
      await read(text, { layout }).catch((error) => assert(error instanceof InputError, error));
    }),
    { seed: 3, numRuns: 2000 },
  );
});
