-- Figures, tables and boxes in Word. The styles named here are in reference.docx.
local common = require("./common")
local word = {}

local function styled(style, blocks) return pandoc.Div(blocks, { ["custom-style"] = style }) end

-- Unwrap each float from the one-cell table that Quarto puts it in, where Word would not repeat
-- header rows.
function word.before(doc)
  return doc:walk({
    Table = function(frame)
      local rows = frame.bodies[1] and frame.bodies[1].body or {}
      if #rows ~= 1 or #rows[1].cells ~= 1 then return nil end
      local name
      rows[1].cells[1].contents:walk({
        Span = function(span) name = common.is_slot(span) and span.attributes.name or name end,
      })
      if not name then return nil end
      return rows[1].cells[1].contents:walk({
        Para = function(caption)
          local first = caption.content[1]
          if not (first and first.t == "RawInline" and first.text:match("Caption")) then return nil end
          caption.content:remove(1)
          return styled(name:match("^tbl") and "Table Caption" or "Image Caption", { caption })
        end,
      })
    end,
  })
end

function word.figure(record, name, folder)
  local file = common.bagged(folder, name .. ".png")
  local image = pandoc.Image(record.alt, file, "", { width = ("%.2fin"):format(record.width * 0.97) })
  return styled("Captioned Figure", { pandoc.Para({ image }) })
end

function word.table(record)
  local style = record.size < 6.8 and "Table Tiny" or record.size < 8.9 and "Table Small" or "Table Text"
  if style == "Table Text" and record.rows <= 16 then style = "Table Kept" end
  local made = common.printed_table(record):walk({
    Span = function(span)
      local tone = span.classes[1]:match("^shoal%-(%a+)")
      return pandoc.Span(span.content, { ["custom-style"] = "Status " .. tone })
    end,
    Plain = function(plain) return styled(style, { pandoc.Para(plain.content) }) end,
  })
  return { made, styled("Table Note", { pandoc.Para(common.printed_note(record) or {}) }) }
end

function word.landscape(blocks)
  local function section(size)
    return pandoc.RawBlock("openxml", '<w:p><w:pPr><w:sectPr><w:pgSz ' .. size .. '/><w:pgMar w:top="1190"'
      .. ' w:right="1247" w:bottom="1190" w:left="1247" w:header="600" w:footer="600" w:gutter="0"/>'
      .. "</w:sectPr></w:pPr></w:p>")
  end
  blocks:insert(1, section('w:w="11906" w:h="16838"'))
  blocks:insert(section('w:w="16838" w:h="11906" w:orient="landscape"'))
  return blocks
end

-- Move a long table to the end. Returns a pointer for its place, and the table.
function word.postpone(name, blocks)
  local link = pandoc.Link(pandoc.utils.stringify(blocks):match("^(.-%d+)"), "#" .. name)
  return styled("Table Note", { pandoc.Para({ link, " is long, and stands at the end." }) }), blocks
end

function word.box(title, blocks)
  blocks:insert(1, pandoc.Para(pandoc.Strong(title)))
  return styled("Block Text", blocks)
end

function word.part(title) return styled("Lead", { pandoc.Para(title) }) end

function word.source(title, blocks) return pandoc.Blocks({ word.part(title) }) .. blocks end

-- LibreOffice cannot read a power of a bracket unless it is written with \left and \right.
local function paired(math)
  math.text = math.text:gsub("(%a*)(%b())%^", function(before, group)
    if before ~= "left" and not before:match("^[bB]ig") then
      return before .. "\\left" .. group:sub(1, -2) .. "\\right)^"
    end
  end)
  return math
end

-- Write the contents as plain links. Word's own would be blank until the reader updated its fields.
local function contents(blocks)
  local lines = pandoc.Blocks({})
  for _, block in ipairs(blocks) do
    if block.t == "Header" and block.level == 1 then
      lines:insert(pandoc.Para(pandoc.Link(block.content, "#" .. block.identifier)))
    end
  end
  local new_page = pandoc.RawBlock("openxml", '<w:p><w:r><w:br w:type="page"/></w:r></w:p>')
  return pandoc.Div({ new_page, word.part("Contents"), styled("Compact", lines) })
end

function word.finish(doc, front, folder)
  doc = doc:walk({ Math = paired })
  if not front.brief then doc.blocks:insert(common.after_summary(doc.blocks), contents(doc.blocks)) end
  if front.logo ~= "" and not front.logo:match("svg$") then
    pandoc.mediabag.insert(front.logo, nil, common.read(folder, front.logo))
    doc.blocks:insert(1, pandoc.Para(pandoc.Image("Logo", front.logo, "", { height = "1.1cm" })))
  end
  return doc
end

return word
