//! Draws times as bars, on a linear scale of its own for each kind of work.

/// A kind of work, and the seconds that each tool takes for it.
pub type Group = (String, Vec<(&'static str, f64)>);

pub fn svg(groups: &[Group]) -> String {
    let (mut shapes, mut top) = (String::new(), 0);
    for (title, bars) in groups {
        top += 30;
        shapes += &format!("<text x='12' y='{top}' font-weight='bold'>{title}</text>\n");
        let longest = bars.iter().map(|bar| bar.1).fold(0.0, f64::max);
        for (name, seconds) in bars {
            top += 26;
            let (width, colour) =
                ((440.0 * seconds / longest).max(1.0), if *name == "Tiercel" { "#0969da" } else { "#8c959f" });
            shapes += &format!(
                "<text x='12' y='{top}'>{name}</text><rect x='90' y='{}' width='{width:.0}' height='18' fill='{colour}'/>\
                 <text x='{:.0}' y='{top}'>{seconds:.3} s</text>\n",
                top - 14,
                width + 98.0
            );
        }
        top += 8;
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='620' height='{}' font-family='sans-serif' font-size='14'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{shapes}</svg>\n",
        top + 12
    )
}
