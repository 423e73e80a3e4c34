-- Figures, tables and boxes on the web page.
local common = require("./common")
local escape, html = common.escape, {}

local function raw(...) return pandoc.RawBlock("html", table.concat({ ... })) end

local function written(blocks)
  return pandoc.write(pandoc.Pandoc(blocks), "html", { html_math_method = "mathml", wrap_text = "none" })
end

local function with_mathml(text)
  return (text:gsub('<span class="shoal%-math">.-</span>', function(span)
    return written(common.from_html(span))
  end))
end

-- Pandoc takes 300 bytes of memory for each byte of a page that it parses, and next to none for a
-- file that it embeds. So pictures and data go by way of files in the scratch folder that the engine
-- names. (Not by the media bag: rendering a PDF in the same run would empty it.)
local scratch

function html.before(doc)
  local names = doc.meta["shoal-scratch"]
  scratch = names and quarto.project.offset .. "/" .. table.concat(names:map(pandoc.utils.stringify), "/")
  return doc
end

local function to_embed(contents, suffix)
  local path = ("%s/%s.%s"):format(scratch, pandoc.utils.sha1(contents), suffix)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(contents))
  assert(file:flush())
  return path
end

-- Pandoc embeds a `.js` file as plain text, and keeps the tag's type.
local function data(json)
  if type(json) ~= "string" then return "" end
  local rest = scratch and ' src="' .. to_embed(json, "js") .. '">' or ">" .. json
  return '<script type="application/json"' .. rest .. "</script>"
end

local function picture(folder, file, alt, inches, marks)
  local source = scratch and to_embed(common.read(folder, file), "png") or common.data_uri(folder, file)
  return raw('<div class="shoal-scroll"><div class="shoal-picture" style="', ("--inches: %.2f"):format(inches),
    '"><img alt="', escape(alt), '" src="', source, '">', data(marks), "</div></div>")
end

function html.figure(record, name, folder)
  local blocks = pandoc.Blocks({})
  if #record.tabs == 0 then
    blocks:insert(picture(folder, name .. ".png", record.alt, record.width, record.marks))
  else
    local buttons = {}
    for index, tab in ipairs(record.tabs) do
      local id, first = name .. "-tab-" .. index, index == 1
      buttons[index] = ('<button type="button" role="tab" aria-controls="%s" aria-selected="%s">%s</button>')
        :format(id, first, escape(tab.label))
      blocks:insert(raw('<div role="tabpanel" id="', id, '" aria-label="', escape(tab.label), '"', first and ">" or " hidden>"))
      blocks:insert(picture(folder, tab.file, tab.label .. ". " .. record.alt, 3.6))
      blocks:insert(raw("</div>"))
    end
    blocks:insert(1, raw('<div class="shoal-tabs" role="tablist">', table.concat(buttons), "</div>"))
  end
  if record.source then
    blocks:insert(raw('<details class="code-fold shoal-drawn"><summary>Code</summary><pre><code>',
      escape(record.source), "</code></pre></details>"))
  end
  return blocks
end

function html.table(record, name)
  local note = record.note ~= "" and '<p class="shoal-note">' .. record.note .. "</p>" or ""
  local share = 0
  for _, width in ipairs(record.widths) do share = share + width end
  return raw('<div class="shoal-table" style="--share: ', ("%.0f%%"):format(100 * share),
    '" data-name="', name:sub(5), '"><div class="shoal-scroll">',
    with_mathml(record.html), "</div>", with_mathml(note), data(record.export), "</div>")
end

function html.box(title, blocks, tone)
  blocks:insert(1, pandoc.Div(pandoc.Plain(title), { class = "shoal-box-title" }))
  return pandoc.Div(blocks, { class = "shoal-box shoal-box-" .. tone })
end

function html.source(title, blocks)
  blocks:insert(1, raw('<details class="code-fold"><summary>', written({ pandoc.Plain(title) }), "</summary>"))
  blocks:insert(raw("</details>"))
  return blocks
end

function html.part(title)
  return pandoc.Div(pandoc.Plain(title), { class = "shoal-part" })
end

function html.finish(doc, front, folder)
  local variables = {}
  for _, key in ipairs({ "primary", "accent", "ink", "muted", "rule", "good", "warning", "bad" }) do
    table.insert(variables, ("--shoal-%s:%s"):format(key, front.style[key]))
  end
  table.insert(variables, ('--shoal-font:"%s"'):format(front.style.font:gsub('[<>"\\]', "")))
  doc.blocks:insert(1, raw("<style>:root{", table.concat(variables, ";"), "}</style>"))
  doc.meta.pagetitle = pandoc.utils.stringify(doc.meta.title)
  if front.logo ~= "" then
    doc.meta["shoal-logo"] = pandoc.RawInline("html",
      '<img class="shoal-logo" alt="Logo" src="' .. common.data_uri(folder, front.logo) .. '">')
  end
  return doc
end

return html
