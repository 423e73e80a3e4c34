-- After Quarto has numbered everything: set the title, and fill each figure and table's slot.
-- Running last keeps long tables and users' labels out of Quarto's own filters.
local common = require("./common")

function Pandoc(doc)
  local folder
  doc.blocks = doc.blocks:filter(function(block)
    if block.t ~= "Div" or block.classes[1] ~= "shoal-prebuilt" then return true end
    folder = common.folder(block)
  end)
  if not folder then return nil end
  local front = common.record(folder, "front")
  if front.notice ~= "" then
    doc.blocks:insert(pandoc.Para(pandoc.Emph(pandoc.Inlines(front.notice))))
  end
  local format = quarto.doc.is_format("html") and require("./html")
    or quarto.doc.is_format("typst") and require("./typst")
    or require("./word")

  if pandoc.utils.stringify(doc.meta.title or "") == "From the settings" then doc.meta.title = nil end
  for _, key in ipairs({ "title", "subtitle", "author" }) do
    if not doc.meta[key] and front[key] ~= "" then doc.meta[key] = pandoc.Inlines(front[key]) end
  end
  doc = format.before and format.before(doc) or doc
  local function fill(paragraph)
    local slot = paragraph.content:find_if(common.is_slot)
    if not slot then return nil end
    local name, own = slot.attributes.name, common.folder(slot)
    return format[name:match("^fig") and "figure" or "table"](common.record(own, name), name, own)
  end
  local long = pandoc.Blocks({})
  doc.blocks = doc.blocks:walk({
    Para = fill,
    Plain = fill,
    Span = function(span)
      if span.classes[1] == "shoal-code" then return pandoc.Code(pandoc.utils.stringify(span)) end
    end,
    Div = function(div)
      local kind = div.classes[1]
      if kind == "shoal-wide" and format.landscape then
        return format.landscape(div.content)
      elseif kind == "shoal-box" or kind == "shoal-source" then
        local title = div.content:remove(1).content
        return format[kind:sub(7)](title, div.content, div.attributes["data-tone"])
      elseif kind == "shoal-long" and format.postpone then
        local pointer, moved = format.postpone(div.attributes["data-table"], div.content)
        long:extend(moved)
        return pointer
      elseif kind == "shoal-part" then
        return format.part(div.content[1].content)
      end
    end,
  })
  if #long > 0 then
    doc.blocks:insert(pandoc.Header(1, "Long tables", { id = "long-tables", class = "unnumbered" }))
    doc.blocks:extend(long)
  end
  return format.finish(doc, front, folder)
end
