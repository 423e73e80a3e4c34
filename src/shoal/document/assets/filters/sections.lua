-- Letter the appendices.
local sections = {}

-- Returns what to call each section that Quarto will not number.
function sections.letter(blocks)
  local names, letter, number, inside = {}, 0, 0, false
  for _, block in ipairs(blocks) do
    if block.t == "Header" then
      if block.level == 1 then
        inside = block.classes:includes("appendix")
        letter, number = letter + (inside and 1 or 0), 0
      elseif block.level == 2 then
        number = number + 1
      end
      if inside then
        local mark = string.char(64 + letter) .. (block.level > 1 and "." .. number or "")
        names[block.identifier] = pandoc.Inlines("Appendix\u{a0}" .. mark)
        block.classes = { "unnumbered" }
        if block.level <= 2 then
          local lead = block.level == 1 and "Appendix " .. mark .. ": " or mark .. " "
          block.content = pandoc.Inlines(lead) .. block.content
        end
      elseif block.classes:includes("unnumbered") then
        names[block.identifier] = block.content
      end
    end
  end
  return names
end

return sections
