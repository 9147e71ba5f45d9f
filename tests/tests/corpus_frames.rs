//! Portals and small lists on the LibreQuake levels in `../shared/corpus`.

use std::cell::Cell;

use postern::format::Face;
use postern::{CellId, Level, Movers, Viewpoint};
use postern_bake::{Lighting, Options};
use postern_tests::shot::{Camera, random_pose};
use postern_tests::{corpus, maps};
use rayon::prelude::*;

const POSES: u64 = 1000;

/// The share of the level's faces that are in cells that the flood reaches, and the words that one list needs.
fn reach(level: &Level, viewpoint: Viewpoint) -> (f64, usize) {
    let (faces, reached) = (level.file().section::<Face>(), Cell::new(0));
    let shot = Camera { words: 1 << 16, ..Camera::new(320, 240).unprobed() }.shoot(|frame| {
        frame.look(viewpoint);
        frame.level(level, &Movers::new(level));
        reached.set(faces.iter().filter(|face| frame.is_visible(CellId(face.cell))).count());
    });
    (reached.get() as f64 / faces.len() as f64, shot.stats.polygons as usize * 24)
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn neither_portals_nor_small_lists_change_the_picture() {
    let (camera, mut faults, mut shares) = (Camera::new(320, 240).unprobed(), Vec::new(), Vec::new());
    for path in corpus::levels() {
        let options = Options { lighting: Lighting::Fast, ..Options::default() };
        let level = maps::open(&postern_bake::bake(&path, &options, &|_, _| {}).unwrap().bytes).level().unwrap();
        let name = path.file_stem().unwrap().display().to_string();
        let check = |seed: u64| {
            let viewpoint = random_pose(&level, &mut fastrand::Rng::with_seed(seed));
            let (share, needed) = reach(&level, viewpoint);
            let (culled, whole) = (camera.level(&level, viewpoint), camera.unculled().level(&level, viewpoint));
            let mut found = vec![("portals", culled.differences(&whole)), ("dropped", culled.stats.dropped as usize)];
            if seed.is_multiple_of(10) {
                let cramped = Camera { words: needed / 4, ..camera }.level(&level, viewpoint);
                found.push((
                    "a quarter of the list, unreported",
                    if cramped.stats.dropped == 0 { cramped.differences(&whole) } else { 0 },
                ));
            }
            let describe = |(what, count)| {
                format!(
                    "{name}, seed {seed}: {what}: {count}, from {} along {}",
                    viewpoint.eye.metres(),
                    viewpoint.forward
                )
            };
            (share, found.into_iter().filter(|&(_, count)| count > 0).map(describe).collect::<Vec<_>>())
        };
        let (reached, found): (Vec<f64>, Vec<_>) = (0..POSES).into_par_iter().map(check).unzip();
        let share = reached.iter().sum::<f64>() / POSES as f64;
        println!("{name}: the flood reaches {:.1}% of the faces", share * 100.0);
        shares.push((path.metadata().unwrap().len(), share, name));
        faults.extend(found.concat());
    }
    shares.sort_by_key(|&(size, ..)| std::cmp::Reverse(size));
    faults.extend(
        shares[..5]
            .iter()
            .filter(|(_, share, _)| *share >= 0.25)
            .map(|(_, share, name)| format!("{name}: the flood reaches {share}")),
    );
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
