-- What Shoal's filters share: reading the folder of prebuilt figures and tables, and escaping text.
local common = {}

function common.read(folder, name)
  local file = assert(io.open(pandoc.path.join({ folder, name }), "rb"))
  local contents = file:read("a")
  file:close()
  return contents
end

function common.record(folder, name)
  return pandoc.json.decode(common.read(folder, name .. ".json"), false)
end

-- The folder that a slot or the `shoal-prebuilt` div names, hex-encoded to survive Markdown.
function common.folder(element)
  return (element.attributes.folder:gsub("..", function(pair)
    return string.char(tonumber(pair, 16))
  end))
end

-- Add a picture to Pandoc's media bag. Two cells may use one name, so it gets its folder's too.
function common.bagged(folder, file)
  local name = pandoc.path.filename(folder):sub(1, 8) .. "-" .. file
  pandoc.mediabag.insert(name, nil, common.read(folder, file))
  return name
end

function common.is_slot(inline)
  return inline.t == "Span" and inline.classes[1] == "shoal-slot"
end

-- The position after the first section. The contents go there, so that the summary keeps page one.
function common.after_summary(blocks)
  local headings = 0
  for index, block in ipairs(blocks) do
    headings = headings + (block.t == "Header" and block.level == 1 and 1 or 0)
    if headings == 2 then return index end
  end
  return #blocks + 1
end

function common.escape(text)
  return (text:gsub('[&<>"{]', {
    ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["{"] = "&#123;",
  }))
end

function common.data_uri(folder, name)
  local kind = ({ svg = "svg+xml", jpg = "jpeg" })[name:match("%w+$")] or name:match("%w+$")
  return "data:image/" .. kind .. ";base64," .. quarto.base64.encode(common.read(folder, name))
end

-- A table's HTML as Pandoc blocks, with its mathematics as mathematics.
function common.from_html(html)
  return pandoc.read(html, "html").blocks:walk({
    Span = function(span)
      if span.classes:includes("shoal-math") then
        return pandoc.Math("InlineMath", pandoc.utils.stringify(span))
      end
    end,
  })
end

-- The great-tables table as a Pandoc table that fits the page.
function common.printed_table(record)
  local made = common.from_html(record.html)[1]
  local specs = {}
  for column, width in ipairs(record.widths) do
    specs[column] = { record.right[column] and "AlignRight" or "AlignLeft", width }
  end
  made.colspecs, made.attr = specs, pandoc.Attr()
  local rows = made.bodies[1] and made.bodies[1].body or {}
  for index = #rows - record.footer + 1, #rows do
    for _, cell in ipairs(rows[index].cells) do
      cell.contents = cell.contents:walk({
        Plain = function(plain) return pandoc.Plain(pandoc.Strong(plain.content)) end,
      })
    end
  end
  return made
end

function common.printed_note(record)
  local note = record.note .. " " .. record.cut
  return note ~= " " and pandoc.utils.blocks_to_inlines(common.from_html(note)) or nil
end

return common
