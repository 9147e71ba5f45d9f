//! Random walks through the LibreQuake levels in `../shared/corpus`.

use std::path::Path;

use postern::Vec3;
use postern::walk::Walk;
use postern_bake::{Lighting, Options};
use postern_tests::walls::Walls;
use postern_tests::{corpus, maps, roam};

const WALKS: usize = 24;
const SECONDS: u32 = 20;
/// The classes, by how they begin, of the entities that stand where a player can.
const PLACES: [&str; 5] = ["info_player", "info_teleport", "item_", "weapon_", "monster_"];

/// Walks from the start and from places all over the map, and returns what went wrong.
fn walk_through(path: &Path) -> Vec<String> {
    let options = Options { lighting: Lighting::None, ..Options::default() };
    let level = maps::open(&postern_bake::bake(path, &options, &|_, _| {}).unwrap().bytes).level().unwrap();
    let walls = Walls::read(&String::from_utf8_lossy(&std::fs::read(path).unwrap()), &level);
    let places: Vec<_> =
        level.entities().filter(|it| PLACES.iter().any(|class| it.class().starts_with(class))).collect();
    let elsewhere = (1..WALKS).filter_map(|index| {
        let (mut walk, place) = (Walk::new(level), places[index * places.len() / WALKS]);
        let fits = walk.put(place.origin().metres() + Vec3::Z * 0.1, place.heading());
        (fits && walk.player_cell().is_some()).then_some(walk)
    });
    let starts = std::iter::once(Walk::new(level)).chain(elsewhere);
    let outcomes: Vec<_> =
        (0..).zip(starts).map(|(seed, walk)| roam::check_random_walk(&walk, &walls, seed, SECONDS)).collect();
    let firm = outcomes.iter().filter(|&outcome| outcome == &Ok(true)).count();
    println!("{}: {} walks, of which {firm} ended on firm ground", path.display(), outcomes.len());
    let too_few = (firm < WALKS / 4).then(|| "too few walks came to rest on firm ground".to_owned());
    outcomes
        .into_iter()
        .filter_map(Result::err)
        .chain(too_few)
        .map(|fault| format!("{}: {fault}", path.display()))
        .collect()
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn random_walks_stay_out_of_walls_and_come_to_rest() {
    let faults: Vec<_> = corpus::levels().iter().flat_map(|path| walk_through(path)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
