#let shoal = (
  primary: rgb($shoal-style.primary$),
  ink: rgb($shoal-style.ink$),
  muted: rgb($shoal-style.muted$),
  rule: rgb($shoal-style.rule$),
  note: rgb($shoal-style.primary$),
  pass: rgb($shoal-style.good$),
  review: rgb($shoal-style.warning$),
  fail: rgb($shoal-style.bad$),
)

#let shoal-tone(tone, body) = text(fill: shoal.at(tone), weight: 600, body)

#let shoal-part(body) = block(sticky: true, above: 1.3em, below: 0.7em, shoal-tone("note", body))

#let shoal-note(body) = block(
  width: 100%, above: 0.6em, align(left, text(size: 8pt, fill: shoal.muted, body)),
)

#let shoal-box(tone, title, body) = block(
  width: 100%,
  fill: shoal.at(tone).lighten(94%),
  stroke: (left: 2.5pt + shoal.at(tone)),
  inset: (x: 10pt, y: 8pt),
  {
    set par(spacing: 0.8em)
    block(sticky: true, below: 0.7em, text(size: 1.08em, shoal-tone(tone, title)))
    body
  },
)

// A hundred characters fit on a line. What runs over is indented past any code.
#let shoal-code(lines, ..options) = block(width: 100%, fill: luma(247), inset: 6pt, {
  show raw: set text(size: 6.9pt)
  set text(size: 6.9pt)
  set par(leading: 0.6em, spacing: 0.6em, hanging-indent: 10em)
  for line in lines { par(line + box(height: 0.75em)) }
})

// A short table stays whole; a long one breaks across pages under a repeated header.
#let shoal-table(size, rows, noted, indents, body) = {
  set table(inset: (x, _) => (left: indents.at(x), right: 0.45em, y: 0.42em))
  show table: set text(size: size)
  block(width: 100%, breakable: rows > 16, sticky: noted and rows <= 16, align(left, body))
}

#let shoal-tables = counter(figure.where(kind: "quarto-float-tbl"))

#let shoal-pointer(target) = {
  shoal-tables.step()
  shoal-note(context [#ref(target) is long, and starts on page #counter(page).at(target).first().])
}

#let shoal-renumber(place) = context shoal-tables.update(shoal-tables.at(place).first() - 1)

// A summary that would run a few lines past page one is shrunk to fit, to no less than 88%, at
// which its tables are still easy to read. A longer one keeps its size and runs on.
#let shoal-one-page(body) = layout(room => {
  if page.height == auto { return body }
  let remaining = (page.height + room.height) / 2 - here().position().y
  let sized(size) = block(width: room.width / size, body)
  let size = (1, 0.97, 0.94, 0.91, 0.88).find(size => measure(sized(size)).height * size <= remaining)
  if size in (1, none) { body } else { scale(size * 100%, reflow: true, sized(size)) }
})

#let shoal-contents() = {
  pagebreak(weak: true)
  show outline.entry.where(level: 1): set text(weight: 600)
  show outline.entry.where(level: 1): set block(above: 0.95em)
  set outline.entry(fill: text(fill: shoal.muted, repeat(gap: 0.3em)[.]))
  outline(title: [Contents], depth: 2, indent: 1.4em)
  pagebreak(weak: true)
}

#let article(title: none, subtitle: none, author: none, date: none, logo: none, numbering: none, doc) = {
  set document(title: title)
  set document(author: content-to-string(author)) if author != none
  set text(font: ($shoal-style.printed$, "Source Sans 3"), size: 10pt, fill: shoal.ink, lang: "en", region: "GB")
  set par(leading: 0.62em, spacing: 1.15em)
  set list(indent: 0.2em, spacing: 0.7em, marker: text(fill: shoal.primary)[•])
  set strong(delta: 200)
  set page(footer: context {
    set text(size: 8pt, fill: shoal.muted)
    grid(columns: (1fr, auto), column-gutter: 2em, title, counter(page).display("1 of 1", both: true))
  })
  show link: set text(fill: shoal.primary)
  show ref: set text(fill: shoal.primary)
  // A word too long for any column may break anywhere.
  show regex("\\S{19,}"): word => if word.text.contains(regex("\\p{L}")) {
    word.text.clusters().chunks(6).map(array.join).join(box())
  } else { word }

  set heading(numbering: numbering)
  show heading: set text(fill: shoal.primary, weight: 600)
  show heading.where(level: 1): set text(size: 15pt)
  show heading.where(level: 1): set block(above: 1.6em, below: 0.8em)
  show heading.where(level: 2): set text(size: 11.5pt)
  show heading.where(level: 2): set block(above: 1.6em, below: 0.8em)

  // An option such as `--holdout` is never broken after its hyphens.
  show raw.where(block: false): it => if it.text.match(regex("^--[a-z-]+\\z")) == none { it } else { box(it) }
  show raw.where(block: true): set text(size: 6.9pt)
  show raw.where(block: true): set block(fill: luma(247), inset: 6pt)
  // An equation wider than the page is scaled to fit.
  show math.equation.where(block: true): it => layout(room => {
    let width = measure(it).width
    if width <= room.width { align(center, it) } else {
      scale(room.width / width * 100%, reflow: true, box(width: width, it))
    }
  })

  show table: set text(size: 8.5pt)
  show table: set par(leading: 0.45em)
  set table(
    inset: (x: 0.45em, y: 0.42em),
    stroke: (_, y) => (bottom: if y == 0 { 0.8pt + shoal.primary } else { 0.4pt + shoal.rule }),
  )
  set table.hline(stroke: 0.8pt + shoal.primary)
  set table.cell(breakable: false)
  show table.cell.where(y: 0): set text(weight: 600, fill: shoal.primary)
  show table.cell.where(y: 0): set align(bottom)

  show figure: set block(above: 1.3em, below: 1.3em)
  show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
  show figure.caption: it => block(width: 100%, above: 0pt, below: 0pt, sticky: it.position == top, align(left, {
    set text(size: 8.8pt)
    text(weight: 600, fill: shoal.primary)[#it.supplement #context it.counter.display(it.numbering).]
    h(0.4em)
    it.body
  }))

  block(width: 100%, below: 1em, stroke: (bottom: 1.5pt + shoal.primary), inset: (bottom: 9pt), grid(
    columns: (1fr, auto),
    column-gutter: if logo == none { 0pt } else { 1.5em },
    {
      set par(leading: 0.4em, spacing: 0.75em)
      block(text(size: 21pt, weight: 600, fill: shoal.primary, title))
      let byline = (subtitle, author, date).filter(part => part != none)
      block(text(size: 10.5pt, fill: shoal.muted, byline.join[ · ]))
    },
    logo,
  ))
  doc
}
