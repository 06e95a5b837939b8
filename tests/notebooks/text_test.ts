import assert from "node:assert/strict";
import { readTable } from "../../io/mod.ts";
import { formatAmount, spellAlike } from "../../notebooks/lib/mod.ts";

Deno.test("an amount gains zeros, and loses no digit", () => {
  const amounts = ["410", -12.5, "0.125", 7n, "90071992547409931.1"];
  assert.deepEqual(
    amounts.map((amount) => formatAmount(amount, 2)),
    ["410.00", "-12.50", "0.125", "7.00", "90071992547409931.10"],
  );
  assert.throws(() => formatAmount("1"), /Invalid places/);
});

Deno.test("names that differ in case or spacing take their first spelling, and no others do", () => {
  assert.deepEqual(spellAlike([["Acme Ltd", "Straße"], ["ACME  LTD", "STRASSE", "Acme"]]), {
    lists: [["Acme Ltd", "Straße"], ["Acme Ltd", "Straße", "Acme"]],
    note: 'Changed "ACME  LTD" to "Acme Ltd", "STRASSE" to "Straße".',
  });
  assert.deepEqual(spellAlike([["a"], ["b", "a"]]), { lists: [["a"], ["b", "a"]] });
});

Deno.test("the reader notes a text column's rival spellings, and keeps them", async () => {
  const notes = [], file = new Blob(["position,salary\nQB,1\nqb,2\nRB,3\n"]).stream();
  const options = {
    column: "salary",
    textColumns: ["position"],
    onNote: (note) => notes.push(note),
  };
  assert.deepEqual((await readTable(file, options)).textColumns, [["QB", "qb", "RB"]]);
  assert.match(notes.join(), /"position", "QB" and "qb" differ only in case or spacing/);
});
