-- Before Quarto numbers anything: letter the appendices, and name the sections that have no number.
local sections = require("./sections")

local function span(element)
  if element.classes[1] == "shoal-strong" then return pandoc.Strong(element.content) end
end

function Pandoc(doc)
  local names = sections.letter(doc.blocks)
  doc.blocks = doc.blocks:walk({
    Span = span,
    Cite = function(cite)
      local id = cite.citations[1].id
      if names[id] then return pandoc.Link(names[id], "#" .. id) end
    end,
    Div = function(div)
      if div.classes[1] == "shoal-list" then return div.content end
    end,
  })
  if quarto.doc.is_format("html") then
    local scripts = { "../vendor/write-excel-file.min.js", "../report.js", "../find.js" }
    quarto.doc.add_html_dependency({ name = "shoal", version = "1", scripts = scripts })
  end
  return doc
end
