//! Curves of a share against the budget, as inline SVG.

use maud::{Markup, html};

use crate::results::{Metric, SUBJECT, SuiteResult, distinct};

const COLOURS: [&str; 6] = ["#0b62d6", "#8a8f98", "#d9770a", "#13875b", "#a24bc8", "#c62f3e"];
const LEFT: f64 = 44.0;
const RIGHT: f64 = 324.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 202.0;

/// A chart for each metric that was measured at several budgets.
pub fn charts(suite: &SuiteResult) -> Markup {
    let mut metrics = suite.metrics();
    metrics.retain(|metric| metric.budget.is_some());
    let names = distinct(metrics.iter().map(|metric| metric.name));
    metrics.sort_by_key(|metric| metric.budget);
    html! {
        @for name in names {
            @let points: Vec<Metric> = metrics.iter().copied().filter(|it| it.name == name).collect();
            @if points.len() > 1 { (chart(suite, name, &points)) }
        }
    }
}

/// `points` are in order of budget, which is drawn on a logarithmic scale.
fn chart(suite: &SuiteResult, name: &str, points: &[Metric]) -> Markup {
    let scaled = |metric: &Metric| (metric.budget.unwrap_or(1) as f64).ln();
    let (least, most) = (scaled(&points[0]), scaled(&points[points.len() - 1]));
    let x = |it: &Metric| (LEFT + (RIGHT - LEFT) * (scaled(it) - least) / (most - least)).round();
    let y = |share: f64| (BOTTOM - (BOTTOM - TOP) * share).round();
    let curve = |system| {
        let point = |it| Some(format!("{},{}", x(it), y(suite.score(system, *it)?.all?.mean)));
        points.iter().filter_map(point).collect::<Vec<_>>().join(" ")
    };
    html! {
        figure {
            figcaption { (name) " against the budget" }
            svg viewBox="0 0 420 240" role="img" aria-label={ (name) " against the budget" } {
                @for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
                    line x1=(LEFT) x2=(RIGHT) y1=(y(share)) y2=(y(share)) {}
                    text x=(LEFT - 8.0) y=(y(share) + 4.0) text-anchor="end" { (share) }
                }
                @for point in points {
                    text x=(x(point)) y=(BOTTOM + 17.0) text-anchor="middle" {
                        (point.budget.unwrap_or_default())
                    }
                }
                text x=((LEFT + RIGHT) / 2.0) y=(BOTTOM + 34.0) text-anchor="middle" { "tokens" }
                @for (at, system) in suite.systems().into_iter().enumerate().rev() {
                    @let colour = COLOURS[at % COLOURS.len()];
                    @let width = if system == SUBJECT { 3.0 } else { 1.5 };
                    polyline points=(curve(system)) stroke=(colour) stroke-width=(width) {}
                    text x=(RIGHT + 16.0) y=(TOP + 8.0 + 17.0 * at as f64) fill=(colour) { (system) }
                }
            }
        }
    }
}
