//! A chart of findings over time, as stacked bars in SVG.

use maud::{Markup, html};

use crate::report::wording::date;
use crate::text::count;

/// The most bars.
const MAX_BARS: i64 = 40;
/// A day, in seconds.
const DAY: i64 = 86_400;
/// The size of the area that the bars fill, and the room to its left and above it.
const WIDTH: f64 = 840.0;
const HEIGHT: f64 = 110.0;
const LEFT: f64 = 44.0;
const TOP: f64 = 10.0;

/// The findings of one fate.
pub(super) struct Series {
    pub name: &'static str,
    /// The class that colours it.
    pub colour: &'static str,
    /// When each was raised, in seconds since 1970.
    pub times: Vec<i64>,
}

/// The chart and its legend. All of a page's charts cover one `period`, so that they can be compared.
pub(super) fn render(period: (i64, i64), all: &[Series]) -> Markup {
    let (first, last) = (period.0.div_euclid(DAY), period.1.div_euclid(DAY));
    let days_in_bar = (last - first) / MAX_BARS + 1;
    let bars = (last - first) / days_in_bar + 1;
    let mut counts = vec![vec![0; all.len()]; bars as usize];
    for (index, series) in all.iter().enumerate() {
        for time in &series.times {
            counts[((time.div_euclid(DAY).clamp(first, last) - first) / days_in_bar) as usize][index] += 1;
        }
    }
    let highest = counts.iter().map(|bar| bar.iter().sum()).max().unwrap_or(0_usize).max(1);
    let (pitch, unit) = (WIDTH / bars as f64, HEIGHT / highest as f64);
    let (width, bottom) = ((pitch * 0.8).min(48.0), TOP + HEIGHT);
    let round = |number: f64| format!("{number:.1}");
    let span = count(days_in_bar as usize, "day");
    html! {
        svg viewBox={ "0 0 " (LEFT + WIDTH) " " (bottom + 22.0) } role="img" aria-label="Findings over time" {
            @for (y, number) in [(TOP, highest), (bottom, 0)] {
                line x1=(LEFT) x2=(LEFT + WIDTH) y1=(y) y2=(y) {}
                text x=(LEFT - 6.0) y=(y + 4.0) text-anchor="end" { (number) }
            }
            @for (bar, numbers) in counts.iter().enumerate() {
                @for (index, number) in numbers.iter().enumerate().filter(|(_, number)| **number > 0) {
                    @let below: usize = numbers[..=index].iter().sum();
                    rect class=(all[index].colour) x=(round(LEFT + pitch * (bar as f64 + 0.5) - width / 2.0))
                        y=(round(bottom - unit * below as f64)) width=(round(width))
                        height=(round(unit * *number as f64)) {
                        title { (number) " " (all[index].name) ", from " (date((first + bar as i64 * days_in_bar) * DAY)) }
                    }
                }
            }
            text x=(LEFT) y=(bottom + 17.0) { (date(period.0)) }
            text x=(LEFT + WIDTH / 2.0) y=(bottom + 17.0) text-anchor="middle" { "findings raised; a bar is " (span) }
            text x=(LEFT + WIDTH) y=(bottom + 17.0) text-anchor="end" { (date(period.1)) }
        }
        p.legend {
            @for series in all.iter().filter(|series| !series.times.is_empty()) {
                span { i class=(series.colour) {} (series.times.len()) " " (series.name) }
            }
        }
    }
}
