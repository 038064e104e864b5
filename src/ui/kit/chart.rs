//! Geometry for the inline SVG charts. Positions are percentages, so text keeps its size on any screen.

use domain::claim::value::Value;
use domain::types::time::Time;

pub struct ChartStep {
    pub from: f64,
    pub to: f64,
    pub y: f64,
    /// The vertical line that joins two steps starts at this height, which is that of the step before.
    pub previous_y: f64,
    pub label: String,
    /// A label is written only if there is room for it, or if the step is the present or the scheduled value.
    pub labelled: bool,
    pub is_scheduled: bool,
}

pub struct ValueChart {
    pub steps: Vec<ChartStep>,
    pub start: Time,
    /// The last step begins at this time, if that step is still to come.
    pub scheduled: Option<Time>,
}

fn rounded(percent: f64) -> f64 {
    (percent * 100.0).round() / 100.0
}

impl ValueChart {
    /// `values` must be oldest first.
    /// Only the latest run of values in one currency or unit is drawn, since the others cannot share its axis.
    pub fn of(values: &[(Time, &Value)], next: Option<(Time, &Value)>, now: Time) -> Option<Self> {
        let scale = values.last()?.1.scale();
        let comparable =
            values.iter().rev().take_while(|(_, value)| value.scale() == scale && value.magnitude().is_some());
        let mut points: Vec<(Time, &Value)> = comparable.copied().collect();
        points.reverse();
        points.dedup_by_key(|(_, value)| *value);
        let start = points.first()?.0;
        let (past, next) = (points.len(), next.filter(|(_, next)| next.scale() == scale && next.magnitude().is_some()));
        points.extend(next);
        let heights: Vec<f64> = points.iter().filter_map(|(_, value)| Some(value.magnitude()?.approximate())).collect();
        let (low, high) =
            heights.iter().fold((f64::MAX, f64::MIN), |(low, high), height| (low.min(*height), high.max(*height)));
        // Room is kept for the present value, however new it is, and for the next value, however far off it is.
        let width = if next.is_some() { 50.0 } else { 90.0 };
        let x = |time: Time| {
            if time > now { 75.0 } else { rounded(width * (time.0 - start.0) as f64 / (now.0 - start.0).max(1) as f64) }
        };
        let y =
            |index: usize| if high > low { rounded(85.0 - 62.0 * (heights[index] - low) / (high - low)) } else { 55.0 };
        let step = |(index, (at, value)): (usize, &(Time, &Value))| {
            let (from, to) = (x(*at), points.get(index + 1).map_or(100.0, |(next, _)| x(*next)));
            let label = value.price().map_or_else(
                || value.to_string(),
                |price| price.currency.display(price.amount) + if price.tiers.is_some() { ", tiered" } else { "" },
            );
            ChartStep {
                from,
                to,
                y: y(index),
                previous_y: y(index.saturating_sub(1)),
                label,
                labelled: to - from > 18.0 || index + 1 >= past,
                is_scheduled: index == past,
            }
        };
        Some(Self {
            steps: points.iter().enumerate().map(step).collect(),
            start,
            scheduled: next.map(|(from, _)| from),
        })
    }
}

/// A part of a whole, with its start and its size as percentages.
pub struct BarSegment {
    pub start: f64,
    pub size: f64,
}

/// Lays counts end to end, on a scale where `whole` is 100%.
pub fn shares(counts: impl IntoIterator<Item = u64>, whole: u64) -> Vec<BarSegment> {
    let mut start = 0.0;
    let share = |count: u64| {
        let size = 100.0 * count as f64 / whole.max(1) as f64;
        start += size;
        BarSegment { start: rounded(start - size), size: rounded(size) }
    };
    counts.into_iter().map(share).collect()
}
