//! What is drawn where. With `NETSEXTANT_SCREENSHOTS` set to a folder, the named networks are written there as SVG.

use netsextant_model::failure::FailureKind;
use netsextant_model::state::{LinkState, Table};

use super::geometry::Rect;
use super::labels::Kind;
use super::*;
use crate::paths::{Crossing, Fate, Stop, Way};
use crate::topology::testing::{Plan, campus, clos, hub_and_spoke};

/// Draws it, and checks what must hold of every picture.
fn draw_with(name: &str, plan: &Plan, options: &PictureOptions) -> (Drawing, String) {
    let fleet = plan.fleet();
    let (drawing, svg) = (Drawing::of(&fleet, options).unwrap(), picture(&fleet, options).unwrap().svg);
    if let Some(folder) = std::env::var_os("NETSEXTANT_SCREENSHOTS").filter(|_| !name.starts_with("seed")) {
        std::fs::write(std::path::Path::new(&folder).join(format!("{name}.svg")), &svg).unwrap();
    }
    let Drawing { diagram, layout, labels, topology } = &drawing;
    let rects: Vec<&Rect> = layout.boxes.iter().chain(labels.iter().map(|it| &it.rect)).collect();
    for (place, rect) in rects.iter().enumerate() {
        assert!(
            rect.left >= -20.0 && rect.right() <= layout.width + 20.0 && rect.top >= 0.0,
            "{name}: {rect:?} is outside"
        );
        assert!(
            rects[..place].iter().all(|other| !other.overlaps(rect)),
            "{name}: {rect:?} overlaps another"
        );
    }
    for route in &layout.routes {
        assert!(
            layout.boxes.iter().all(|it| !it.grown(-0.5).is_crossed_by(&route.points)),
            "{name}: a line crosses a box"
        );
    }
    assert_eq!(diagram.shapes.iter().map(|it| it.count).sum::<usize>(), topology.nodes.len(), "{name}");
    roxmltree::Document::parse(&svg).unwrap();
    (drawing, svg)
}

/// The same, where each line that has failed must also have its label.
fn draw(name: &str, plan: &Plan) -> Drawing {
    let (drawing, _) = draw_with(name, plan, &PictureOptions::default());
    let failed = drawing.diagram.lines.iter().filter(|it| it.look.stroke.is_a_fault()).count();
    assert_eq!(
        drawing.labels.iter().filter(|it| matches!(it.kind, Kind::Fault(_))).count(),
        failed,
        "{name}"
    );
    assert!(drawing.layout.width <= 1400.0, "{name} is {} wide", drawing.layout.width);
    drawing
}

impl Drawing {
    fn words_of(&self, shape: usize) -> String {
        self.diagram.shapes[shape].texts.iter().map(|it| it.words.as_str()).collect::<Vec<_>>().join(" | ")
    }

    fn assert_has_boxes(&self, wanted: &[&str]) {
        let boxes: Vec<String> = (0..self.diagram.shapes.len()).map(|it| self.words_of(it)).collect();
        assert!(wanted.iter().all(|it| boxes.contains(&(*it).into())), "{wanted:?} are not among {boxes:#?}");
    }

    /// The names in each row, from the top and in the order of names.
    fn rows(&self) -> Vec<String> {
        let mut rows = std::collections::BTreeMap::<u64, Vec<&str>>::new();
        for (shape, rect) in self.diagram.shapes.iter().zip(&self.layout.boxes) {
            rows.entry(rect.top as u64).or_default().push(&shape.texts[0].words);
        }
        rows.values().map(|row| row.join(" ")).collect()
    }
}

fn of_links(links: &str) -> Plan {
    let mut plan = Plan::default();
    links.split(' ').filter_map(|it| it.split_once('-')).for_each(|(one, other)| plan.link(one, other, true));
    plan
}

#[test]
fn tiers_follow_from_the_links_where_names_say_nothing() {
    let fabric = of_links("x-a x-b x-c y-a y-b y-c a-h b-i c-j");
    assert_eq!(draw("unnamed", &fabric).rows(), ["x y", "a b c", "h i j"]);
    assert_eq!(draw("ring", &of_links("a-b b-c c-d d-e e-f f-a")).rows(), ["a b", "c f", "d e"]);
    assert_eq!(draw("mesh", &of_links("a-b a-c a-d b-c b-d c-d")).rows(), ["a b", "c d"]);
    let rows = draw("spokes", &hub_and_spoke(3, |_, _| true)).rows();
    assert_eq!(rows, ["fra lon", "shop1-rtr shop2-rtr shop3-rtr", "shop1-sw shop2-sw shop3-sw"]);
}

#[test]
fn edge_switches_of_a_campus_are_not_taken_for_its_top() {
    let plan = of_links("core-edge1 core-edge2 core-edge3");
    assert_eq!(draw("edge-switches", &plan).rows(), ["core", "edge1 edge2 edge3"]);
}

#[test]
fn a_management_network_does_not_shape_the_tiers() {
    let mut plan = of_links("x-a x-b x-c y-a y-b y-c");
    for (device, number) in ["x", "y", "a", "b", "c"].into_iter().zip(1..) {
        plan.port(device, LinkState::Up).interface = "Management1".into();
        plan.hears(device, "Management1", "oob", &format!("Gi0/{number}"));
    }
    assert_eq!(draw("management", &plan).rows(), ["x y", "a b c", "oob"]);
}

#[test]
fn peers_stand_side_by_side_and_a_bundle_says_how_much_of_it_is_up() {
    let drawing = draw(
        "campus-12",
        &campus(2, 3, |one, other| one != "b1-dist-a" || !["b1-dist-b", "b1-access2"].contains(&other)),
    );
    for (line, route) in drawing.diagram.lines.iter().zip(&drawing.layout.routes) {
        let [one, other] = line.shapes.map(|it| drawing.layout.boxes[it].top);
        assert!(one != other || route.points.len() == 2);
    }
    let faults = drawing
        .labels
        .iter()
        .filter_map(|it| if let Kind::Fault(texts) = &it.kind { Some(texts) } else { None });
    let mut faults: Vec<String> = faults.map(|it| format!("{} {}", it[0].words, it[1].words)).collect();
    faults.sort();
    assert_eq!(faults, ["1 of 2 up Po1", "1 of 2 up Po12 - Po1"]);
}

#[test]
fn every_state_has_its_own_look_and_the_legend_has_only_those_in_use() {
    let mut plan = of_links("core1-core2 core1-dead core1-locked core2-other core2-partial");
    plan.routed(["core1", "shut"], [LinkState::Shut, LinkState::Down]);
    plan.link("core2", "cut", false);
    plan.link("cut", "lonely", false);
    plan.bundle(["core1", "cut"], [1, 1], &[true, false]);
    plan.hears("shut", "Ethernet9", "phone", "eth0");
    plan.lacks_lldp = true;
    plan.link("shut", "quiet", true);
    plan.link("partial", "quiet", true);
    plan.lacks_lldp = false;
    plan.failures = [
        ("dead", FailureKind::Unreachable),
        ("lonely", FailureKind::TimedOut),
        ("locked", FailureKind::LoginRejected),
    ]
    .map(|(name, kind)| (name.into(), kind))
    .into();
    plan.not_asked.push("other".into());
    plan.unread_tables.push(("partial".into(), Table::Interfaces));
    let (drawing, svg) = draw_with("states", &plan, &PictureOptions::default());
    drawing.assert_has_boxes(&[
        "dead | unreachable",
        "lonely | unreachable",
        "locked | login rejected",
        "other | not in the target",
        "partial | answered in part",
        "phone | not in the inventory",
        "cut | eos | Et2 down",
    ]);
    let legend =
        [">shut down by an operator<", ">partly down<", ">state unknown<", ">port-channel (", ">down<"];
    assert!(legend.iter().all(|it| svg.contains(it)));
    let (_, healthy) = draw_with("healthy", &of_links("a-b"), &PictureOptions::default());
    assert!(legend.iter().all(|it| !healthy.contains(it)) && healthy.contains("No failed link was found"));
}

#[test]
fn like_leaves_fold_and_those_with_a_fault_do_not() {
    let mut plan = clos(1, 56, |spine, leaf| (spine, leaf) != ("spine2", "leaf7"));
    plan.failures.insert("leaf30".into(), FailureKind::Unreachable);
    let drawing = draw("clos-60", &plan);
    drawing.assert_has_boxes(&[
        "leaf1 to leaf56 | 54 of these 56",
        "leaf7 | eos",
        "leaf30 | unreachable",
        "spine3 | eos",
    ]);
}

#[test]
fn a_thousand_devices_make_a_readable_picture_in_each_usual_shape() {
    let mut fabric = clos(16, 58, |spine, other| {
        ![("spine10", "leaf120"), ("spine41", "superspine1")].contains(&(spine, other))
    });
    fabric.failures.insert("leaf700".into(), FailureKind::Unreachable);
    let buildings = campus(40, 23, |one, other| {
        ![("core1", "b7-dist-a"), ("b9-dist-b", "b9-access4")].contains(&(one, other))
    });
    let shops = hub_and_spoke(499, |hub, shop| (hub, shop) != ("lon", "shop77-rtr"));
    for (name, plan, alone) in [
        ("clos-1000", fabric, "leaf120"),
        ("campus-1000", buildings, "b9-access4"),
        ("spokes-1000", shops, "shop77-rtr"),
    ] {
        let drawing = draw(name, &plan);
        assert!(drawing.topology.nodes.len() >= 1000 && drawing.diagram.shapes.len() <= 36, "{name}");
        drawing.assert_has_boxes(&[&format!("{alone} | eos")]);
    }
}

#[test]
fn many_devices_with_one_fault_fold_together_and_apart_from_the_healthy() {
    let mut plan = Plan::default();
    (0..1000).for_each(|it| plan.link(&format!("hub{}", it % 20), &format!("shop{it}"), true));
    (0..20).for_each(|it| plan.link("wan", &format!("hub{it}"), true));
    plan.failures = (0..500).map(|it| (format!("shop{it}"), FailureKind::Unreachable)).collect();
    draw("outage", &plan).assert_has_boxes(&[
        "shop0 to shop499 | 500 devices | unreachable",
        "shop500 to shop999 | 500 devices",
    ]);
    let drawing = draw(
        "dead-spine",
        &clos(1, 48, |spine, leaf| spine != "spine1" && (spine, leaf) != ("spine3", "leaf9")),
    );
    drawing.assert_has_boxes(&["leaf1 to leaf48 | 47 of these 48", "leaf9 | eos"]);
}

#[test]
fn a_wide_tier_wraps() {
    let mut random = fastrand::Rng::with_seed(1);
    assert!(draw("clos-many-faults", &clos(1, 56, |_, _| random.usize(..16) > 0)).rows().len() > 2);
    assert!(
        draw("spokes-24", &hub_and_spoke(11, |hub, shop| (hub, shop) != ("lon", "shop9-rtr"))).rows().len()
            > 2
    );
    draw("pods-many-faults", &clos(8, 20, |_, _| random.usize(..60) > 0));
    let mut tree = Plan::default();
    (1..60).for_each(|it| tree.link(&format!("r{}", random.usize(..it) / 2), &format!("r{it}"), it % 20 > 0));
    draw("tree-60", &tree);
}

#[test]
fn devices_with_no_link_stand_in_a_grid() {
    let mut plan = of_links("a-b");
    (1..=40).for_each(|it| _ = plan.device(&format!("switch{it}")));
    plan.failures.insert("switch9".into(), FailureKind::Unreachable);
    assert_eq!(draw("unlinked", &plan).rows().len(), 2 + 5);
}

#[test]
fn a_path_stays_out_of_the_folds_with_all_its_branches() {
    let spines = ["spine1", "spine2", "spine3", "spine4"];
    let crossing = |from: &str, to: &str| Crossing { from: from.into(), interface: None, to: to.into() };
    let way = Way {
        headline: "there: leaf3 to 10.0.0.1: uncertain".into(),
        hops: [("leaf3", 1), ("leaf40", 3)]
            .into_iter()
            .chain(spines.map(|it| (it, 2)))
            .map(|(it, hop)| (it.into(), hop))
            .collect(),
        crossings: spines.iter().flat_map(|it| [crossing("leaf3", it), crossing(it, "leaf40")]).collect(),
        stops: [Stop {
            device: "leaf40".into(),
            outcome: "uncertain",
            fate: Fate::Uncertain,
            is_in_a_tunnel: false,
        }]
        .into(),
        details: Vec::new(),
    };
    let path = Course {
        name: "from leaf3 to 10.0.0.1".into(),
        ways: vec![way],
        remarks: Vec::new(),
        delivery: Delivery::Unproven(String::new()),
    };
    let options = PictureOptions { path: Some(path), ..PictureOptions::default() };
    let (drawing, svg) = draw_with("clos-path", &clos(4, 48, |_, _| true), &options);
    drawing.assert_has_boxes(&[
        "leaf3 | eos | hop 1",
        "spine4 | eos | hop 2",
        "leaf40 | eos | hop 3 | path: uncertain",
    ]);
    assert_eq!(drawing.diagram.lines.iter().filter(|it| it.path_from.is_some()).count(), 8);
    assert!(svg.contains("It is not certain") && !svg.contains("path stops"));
}

#[test]
fn any_graph_is_drawn_without_overlaps_and_always_in_the_same_way() {
    for seed in 0..120 {
        let (mut random, mut plan) = (fastrand::Rng::with_seed(seed), Plan::default());
        let count = random.usize(1..if seed % 10 == 0 { 70 } else { 20 });
        let names: Vec<String> = (0..count)
            .map(|it| {
                format!(
                    "{}{it}",
                    ["r", "core", "edge", "leaf", "a-long-name-in-a-far-place-"][random.usize(..5)]
                )
            })
            .collect();
        names.iter().for_each(|name| _ = plan.device(name));
        let pairs: Vec<(usize, usize)> = match seed % 4 {
            1 => (0..count).map(|it| (it, (it + 1) % count)).collect(),
            2 => (0..count.min(12)).flat_map(|one| (0..one).map(move |other| (one, other))).collect(),
            // These have links to themselves, parallel links, and parts that are not joined.
            _ => (0..random.usize(..=count * 2))
                .map(|_| (random.usize(..count), random.usize(..count)))
                .collect(),
        };
        for (number, (one, other)) in pairs.into_iter().enumerate() {
            let ends = [names[one].as_str(), &names[other]];
            match random.usize(..12) {
                0 => plan.link(ends[0], ends[1], false),
                1 => plan.routed(ends, [LinkState::Shut, LinkState::Down]),
                2 => plan.bundle(ends, [number; 2], &[true, random.bool()]),
                _ => plan.link(ends[0], ends[1], true),
            }
        }
        plan.failures.extend(
            names.iter().filter(|_| random.usize(..15) == 0).map(|it| (it.clone(), FailureKind::Unreachable)),
        );
        let (_, svg) = draw_with(&format!("seed {seed}"), &plan, &PictureOptions::default());
        assert!(svg == picture(&plan.fleet(), &PictureOptions::default()).unwrap().svg, "seed {seed}");
    }
}

#[test]
fn a_network_that_does_not_fold_is_refused_past_the_limit() {
    let mut chain = Plan::default();
    (0..MOST_BOXES * 3).for_each(|it| chain.link(&format!("r{it}"), &format!("r{}", it + 1), true));
    let refusal = picture(&chain.fleet(), &PictureOptions::default()).err().unwrap().to_string();
    assert!(refusal.contains("at most 200 boxes") && refusal.contains("narrower `target`"), "{refusal}");
    draw("empty", &Plan::default());
}

#[test]
fn hostile_names_stay_text() {
    let (long, piled) = ("W".repeat(5000), format!("e{}", "\u{301}".repeat(50)));
    let names = [
        "</text><script>alert(1)</script>",
        "]]><!-- &amp; \"'",
        "nul\0\u{1b}[2J\u{ffff}",
        "\u{202e}gpj.exe",
        "核心交换机一号",
        &long,
        &piled,
    ];
    let mut plan = Plan::default();
    for name in names {
        let port = plan.port("r1", LinkState::Down);
        port.reason = Some(name.into());
        let interface = port.interface.clone();
        plan.hears("r1", &interface, name, name);
    }
    let options = PictureOptions { remarks: names.map(String::from).into(), ..PictureOptions::default() };
    let (drawing, svg) = draw_with("hostile", &plan, &options);
    drawing.assert_has_boxes(&["核心交换机一号 | not in the inventory"]);
    let document = roxmltree::Document::parse(&svg).unwrap();
    let elements = ["svg", "title", "desc", "style", "rect", "g", "text", "polyline"];
    for element in document.descendants().filter(|it| !it.is_root() && !it.is_text()) {
        assert!(elements.contains(&element.tag_name().name()), "{element:?}");
        assert!(element.attributes().all(|it| !["id", "style", "href"].contains(&it.name())));
    }
    assert!(document.descendants().any(|it| it.text().is_some_and(|text| text.contains(names[0]))));
    assert!(
        !svg.contains(['\u{202e}', '\0', '\u{1b}']) && !svg.contains("\u{301}\u{301}") && svg.len() < 60_000
    );
}

#[test]
fn the_stylesheet_reaches_nothing_outside_the_picture() {
    let rules = STYLESHEET.lines().filter(|line| !line.starts_with("@media") && *line != "}");
    for selector in rules.flat_map(|rule| rule.split('{').next().unwrap().split(',')) {
        assert!(selector.trim_start().starts_with(".topology "), "{selector}");
    }
    // XML would escape these, and HTML would then not read them back.
    assert!(!STYLESHEET.contains(['<', '>', '&']) && !STYLESHEET.contains("url("));
}
