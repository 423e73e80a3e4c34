// A Quarto engine for reports whose cells only show Shoal's items. It runs them in plain Python,
// which saves starting a Jupyter kernel for each format. Jupyter runs every other document.
const CELL = /^```\{python\}[ \t]*\r?\n([\s\S]*?)^```[ \t]*$/gm;
const OPENS = /^\s*from shoal\.document import open_report\s+report = open_report\(\)\s*$/;
const SHOWS = /^(\s*^report\.show\([\s"\w,-]*\))+\s*$/m;
const OTHER_CODE = /` ?\{\w|\{\{<\s*(include|embed)|^(engine|jupyter):|^ +(eval|enabled|include):/m;
const PRINTS_ONLY = [/^ +echo: false\b/m, /^ +output: asis\b/m];

let quarto;

function plainCells(markdown) {
  const cells = [...markdown.matchAll(CELL)].map((found) => found[1]);
  const plain = OPENS.test(cells[0] ?? "")
    && cells.slice(1).every((cell) => cell.match(SHOWS)?.[0] === cell)
    && !OTHER_CODE.test(markdown.replace(CELL, ""))
    && PRINTS_ONLY.every((option) => option.test(markdown));
  return plain ? cells : null;
}

function failure(message) {
  return Object.assign(new Error(message), { stack: "" });
}

async function execute({ target, quiet }) {
  const markdown = target.markdown.value;
  const cells = plainCells(markdown);
  if (!cells) throw failure("The document now has code of its own. Start Quarto again.");
  if (!quiet) quarto.console.info("Preparing the report's figures, tables and prose");
  const [cmd, ...args] = await quarto.jupyter.pythonExec();
  const done = await quarto.system.execProcess(
    { cmd, args: [...args, "-P", "-m", "shoal.document.cells"], stdout: "piped", stderr: "piped" },
    JSON.stringify(cells),
  );
  if (!done.success) throw failure(done.stderr.trim());
  const printed = JSON.parse(done.stdout);
  return { engine: "shoal-cells", markdown: markdown.replace(CELL, () => printed.shift()), supporting: [], filters: [] };
}

export default {
  init: (api) => { quarto = api; },
  name: "shoal-cells",
  defaultExt: ".qmd",
  defaultYaml: () => [],
  defaultContent: () => [],
  validExtensions: () => [],
  claimsFile: (file, extension) => extension === ".qmd" && !!plainCells(Deno.readTextFileSync(file)),
  claimsLanguage: () => false,
  canFreeze: false,
  generatesFigures: false,
  launch: () => ({
    name: "shoal-cells",
    canFreeze: false,
    markdownForFile: async (file) => quarto.mappedString.fromFile(file),
    target: async (file, _quiet, markdown = quarto.mappedString.fromFile(file)) => (
      { source: file, input: file, markdown, metadata: quarto.markdownRegex.extractYaml(markdown.value) }
    ),
    partitionedMarkdown: async (file) => quarto.markdownRegex.partition(Deno.readTextFileSync(file)),
    execute,
    dependencies: async () => ({ includes: {} }),
    postprocess: async () => {},
  }),
};
