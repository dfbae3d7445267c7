/* The tables that page_data.c writes. Null means unknown. */

/**
 * @template Row
 * @typedef {{columns: string[], rows: unknown[][], complete: boolean, row?: Row}} Table
 */

/**
 * @template Row
 * @param {Table<Row>} table
 * @returns {Row[]}
 */
function rowsOf(table) {
  return table.rows.map((values) => {
    /** @type {Record<string, unknown>} */
    const row = {};
    table.columns.forEach((column, index) => (row[column] = values[index]));
    return /** @type {Row} */ (row);
  });
}

/**
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/**
 * The groups of a table that is sorted by their key, without one that its end may have cut.
 * @template Row, Key
 * @param {Table<Row>} table
 * @param {(row: Row) => Key} keyOf
 */
function wholeGroups(table, keyOf) {
  const rows = rowsOf(table);
  const groups = groupBy(rows, keyOf);
  if (!table.complete && rows.length) groups.delete(keyOf(rows[rows.length - 1]));
  return groups;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} valueOf
 */
function largest(items, valueOf) {
  return items.reduce((most, item) => Math.max(most, valueOf(item)), 0);
}

/**
 * Keys for the page's address: each item's name, with a number where names repeat.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} nameOf
 */
function uniqueNames(items, nameOf) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return new Map(
    items.map((item) => {
      const name = nameOf(item);
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      return [item, count > 1 ? `${name} (${count})` : name];
    }),
  );
}
