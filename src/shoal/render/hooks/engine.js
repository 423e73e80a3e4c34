// The Quarto engine of any document that opens a Shoal report. One Python process weaves it, with no
// Jupyter kernel to start. Quarto then typesets the output of the author's own cells as Jupyter's.
const OPENS = /^\s*from shoal\.document import .*\bopen_report\b/m;

let quarto;

async function woven(markdown) {
  const [cmd, ...args] = await quarto.jupyter.pythonExec();
  const done = await quarto.system.execProcess(
    { cmd, args: [...args, "-P", "-m", "shoal.document.cells"], env: { SHOAL_WEAVING: "1" }, stdout: "piped", stderr: "piped" },
    markdown,
  );
  if (!done.success) throw Object.assign(new Error(done.stderr.trim()), { stack: "" });
  return JSON.parse(done.stdout);
}

async function typeset(cells, options) {
  const { format } = options;
  const assets = quarto.jupyter.assets(options.target.input, format.pandoc.to);
  const kernelspec = { name: "python3", language: "python", display_name: "Python" };
  const result = await quarto.jupyter.toMarkdown({ cells, metadata: { kernelspec }, nbformat: 4, nbformat_minor: 5 }, {
    executeOptions: options,
    language: "python",
    assets,
    execute: format.execute,
    toHtml: quarto.format.isHtmlCompatible(format),
    figFormat: "png",
    figDpi: format.execute["fig-dpi"],
  });
  return {
    outputs: result.cellOutputs.map((output) => output.markdown),
    supporting: [`${assets.base_dir}/${assets.supporting_dir}`],
    includes: quarto.jupyter.resultIncludes(options.tempDir, result.dependencies),
  };
}

// If Pandoc is to embed the page's resources, name a scratch folder for `filters/html.lua`, by the
// steps that lead to it from the project's.
function scratch({ format, project }) {
  const folder = project.temp.createDir();
  if (!format.pandoc["embed-resources"] || !folder.startsWith(project.dir)) return {};
  return { "shoal-scratch": folder.slice(project.dir.length).match(/[^\\/]+/g) };
}

async function execute(options) {
  if (!options.quiet) quarto.console.info("Preparing the report's figures, tables and values");
  const { markdown, cells } = await woven(options.target.markdown.value);
  const { outputs, ...files } = cells.length ? await typeset(cells, options) : { supporting: [] };
  const whole = markdown.replace(/^<!-- shoal-cell (\d+) -->$/gm, (_, position) => outputs[position]);
  return { engine: "shoal-cells", markdown: whole, filters: [], metadata: scratch(options), ...files };
}

export default {
  init: (api) => { quarto = api; },
  name: "shoal-cells",
  defaultExt: ".qmd",
  defaultYaml: () => [],
  defaultContent: () => [],
  validExtensions: () => [],
  claimsFile: (file, extension) => extension === ".qmd" && OPENS.test(Deno.readTextFileSync(file)),
  claimsLanguage: () => false,
  canFreeze: false,
  generatesFigures: true,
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
