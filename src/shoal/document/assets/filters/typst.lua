-- Figures, tables and boxes in the PDF. The functions called here are in typst/typst-template.typ.
local common = require("./common")
local typst = {}

local function raw(text) return pandoc.RawBlock("typst", text) end

local function quoted(text) return '"' .. text:gsub('[\\"]', "\\%0") .. '"' end

local function called(opening, blocks)
  return pandoc.Blocks({ raw(opening .. "[") }) .. pandoc.Blocks(blocks) .. { raw("]") }
end

-- Typst reads only inside the project, so a picture goes through Pandoc's media bag.
local function picture(folder, file, attributes)
  return pandoc.Image({}, common.bagged(folder, file), "", attributes)
end

-- Quote any word that Typst would read as a shorthand or a list marker. Pandoc misses some.
local function literal(word)
  if word.text:match("[-+=/~.'\"][-?/.]") or word.text:match("^[-+=/]") or word.text:match("^%d+%.$") then
    return pandoc.RawInline("typst", "#" .. quoted(word.text) .. ";")
  end
end

-- A paragraph that ends in a colon stays with what it introduces.
local function lead_in(paragraph)
  local last = paragraph.content[#paragraph.content]
  if last and last.t == "Str" and last.text:match(":$") then
    return called("#block(sticky: true)", { paragraph })
  end
end

function typst.figure(record, name, folder)
  local width = ("%.1f%%"):format(100 * record.width / 6.5)
  -- Pandoc does not pass alt text on.
  return pandoc.Plain({
    pandoc.RawInline("typst", "#[#set image(alt: " .. quoted(record.alt) .. ");"),
    picture(folder, name .. ".png", { width = width }),
    pandoc.RawInline("typst", "]"),
  })
end

function typst.table(record)
  local made = common.printed_table(record):walk({
    Span = function(span)
      local tone = span.classes[1]:match("^shoal%-(%a+)")
      return pandoc.Inlines({ pandoc.RawInline("typst", '#shoal-tone("' .. tone .. '")[') })
        .. span.content .. { pandoc.RawInline("typst", "]") }
    end,
  })
  made.classes = { "typst:no-figure" }
  local note = common.printed_note(record)
  local indents = {}
  for column, right in ipairs(record.right) do
    indents[column] = record.right[column - 1] and not right and "1.4em," or "0.45em,"
  end
  local opening = ("#shoal-table(%.1fpt, %d, %s, (%s))")
    :format(record.size, record.rows, note ~= nil, table.concat(indents))
  local blocks = called(opening, { made })
  return note and blocks .. called("#shoal-note", { pandoc.Plain(note) }) or blocks
end

function typst.box(title, blocks, tone)
  return called('#shoal-box("' .. tone .. '")', { pandoc.Plain(title) }):walk({
    RawBlock = function(block) return block.text == "]" and raw("][") or nil end,
  }) .. blocks .. { raw("]") }
end

function typst.landscape(blocks) return called("#page(flipped: true)", blocks) end

-- A pointer for a long table's place, and the table to put at the end, which keeps its number.
function typst.postpone(name, blocks)
  blocks:insert(1, raw(("#shoal-renumber(<%s-place>)"):format(name)))
  return raw(("#shoal-pointer(<%s>)#metadata(none)<%s-place>"):format(name, name)), blocks
end

function typst.part(title) return called("#shoal-part", { pandoc.Plain(title) }) end

-- Pandoc sets highlighted code by calling `Skylighting`.
function typst.source(title, blocks)
  return typst.part(title) .. { raw("#[#let Skylighting = shoal-code") } .. blocks .. { raw("]") }
end

-- Whether blocks work inside a Typst container. A page break does not, and an author's rule or
-- definition would end with the container.
local function containable(blocks)
  local safe = true
  local function check(element)
    local command = element.text:match("^%s*#(%a+)") or ""
    safe = safe and not element.text:match("#page")
      and not pandoc.List({ "set", "show", "let", "import", "columns" }):includes(command)
  end
  blocks:walk({ RawBlock = check, RawInline = check })
  return safe
end

-- Pass the first section's body to `shoal-one-page`, which shrinks it if it nearly fits.
local function fit_summary(blocks)
  local _, heading = blocks:find_if(function(block) return block.t == "Header" end)
  local after = common.after_summary(blocks)
  if heading and containable(pandoc.Blocks({ table.unpack(blocks, heading, after - 1) })) then
    blocks:insert(after, raw("]"))
    blocks:insert(heading + 1, raw("#shoal-one-page["))
  end
end

function typst.finish(doc, front, folder)
  fit_summary(doc.blocks)
  local after_page_one = front.brief and "#pagebreak(weak: true)" or "#shoal-contents()"
  doc.blocks:insert(common.after_summary(doc.blocks), raw(after_page_one))
  local style = {}
  for key, value in pairs(front.style) do style[key] = pandoc.RawInline("typst", quoted(value)) end
  doc.meta["shoal-style"] = style
  if front.missing ~= "" then
    doc.meta["shoal-missing"] = pandoc.RawInline("typst", quoted("[" .. front.missing .. "]"))
  end
  if front.logo ~= "" then
    doc.meta["shoal-logo"] = picture(folder, front.logo, { height = "1.1cm" })
  end
  return doc:walk({ Para = lead_in }):walk({ Str = literal })
end

return typst
