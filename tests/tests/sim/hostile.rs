//! Nothing that the simulation is given makes it panic or hang.

use postern::format::{self, Header, Record};
use postern::walk::Walk;
use postern::{Baked, Controls, Gait, Game, Level, Point, Vec3};
use postern_bake::Options;
use postern_tests::maps::{Brush, Map};
use postern_tests::roam::{AHEAD, IDLE, hold};

use crate::levels::cottage;

/// A level with one of everything, all near the start.
fn everything() -> Map {
    let mut map = cottage(2);
    let slanted = |x, texture| [Brush::block([x, -32, 0], [x + 32, 32, 24], texture).cut([x + 8, 0, 8], [-2, 1, 3])];
    for (class, x) in [("func_door", -130), ("func_plat", -176), ("func_door_secret", -90), ("func_detail", -210)] {
        map.entity(class, &[], slanted(x, "wood"));
    }
    map.entity("trigger_push", &[("speed", "20")], slanted(-150, "trigger"));
    map.entity("trigger_teleport", &[("target", "back")], slanted(-110, "trigger"));
    map.point("info_teleport_destination", [-180, 0, 32], &[("targetname", "back")]);
    map.block([-200, 0, 0], [-100, 64, 64], "*water");
    map
}

fn number(random: &mut fastrand::Rng) -> f32 {
    let odd = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN_POSITIVE, 0.0, 1.0, 2047.9, 1e9];
    let size = if random.bool() { odd[random.usize(..odd.len())] } else { random.f32() * 8.0 };
    if random.bool() { size } else { -size }
}

fn misuse(walk: &mut Walk, random: &mut fastrand::Rng) {
    let (level, [a, b, c, d, e, f, g]): (Level, _) = (*walk.level(), [(); 7].map(|()| number(random)));
    let anywhere = Point([(); 3].map(|()| random.i32(..) >> random.u8(..16)));
    match random.u8(..10) {
        0 => _ = walk.put(Vec3::new(a, b, c), d),
        1 => _ = walk.put(anywhere, a),
        2 => walk.body.gait = Gait { speed: a, jump_speed: b, gravity: c, step: d, width: e, height: f },
        3 => (walk.camera.stiffness, walk.camera.follows_slope) = (a, random.bool()),
        4 => walk.body.throw(Vec3::new(a, b, c)),
        5 => _ = level.cast_ray(&walk.movers, anywhere, Point::new(a, b, c)),
        6 => _ = (walk.movers.open(&level, random.u16(..) >> 13), walk.movers.shut(&level, random.u16(..))),
        7 => walk.set_flying(!walk.is_flying()),
        8 => walk.set_first_person(random.bool()),
        _ => level.cells_near(anywhere, random.i32(..), |_| {}),
    }
    let controls =
        Controls { forward: a, strafe: b, turn: c, pitch: d, zoom: e, look: [f, g], jump: random.bool(), ..IDLE };
    hold(walk, controls, 3);
    assert!(walk.viewpoint().forward.is_normalized(), "{controls:?}");
}

#[test]
fn hostile_controls_places_and_settings_leave_a_sound_view() {
    let (level, mut random) = (everything().level(), fastrand::Rng::with_seed(3));
    for _ in 0..150 {
        let mut walk = Walk::new(level);
        (0..20).for_each(|_| misuse(&mut walk, &mut random));
    }
}

#[test]
fn nan_controls_do_nothing() {
    let mut walk = Walk::new(cottage(0).level());
    let (view, nan) = (walk.viewpoint(), f32::NAN);
    walk.tick(Controls { forward: nan, strafe: nan, turn: nan, pitch: nan, zoom: nan, look: [nan; 2], ..IDLE });
    assert_eq!(walk.viewpoint(), view);
}

#[test]
fn damaged_records_are_refused_or_walked() {
    let (bytes, mut random) = (everything().bake_with(&Options::default()).unwrap().bytes, fastrand::Rng::with_seed(4));
    let header: Header = bytemuck::pod_read_unaligned(&bytes[..size_of::<Header>()]);
    let others = [format::LevelInfo::SECTION, format::CellNode::SECTION, format::Plane::SECTION];
    let sections = (format::SolidNode::SECTION..format::SECTIONS).chain(others).map(|index| header.sections[index]);
    let sections: Vec<_> = sections.filter(|section| section.length >= 4).collect();
    let mut opened = 0;
    for _ in 0..1500 {
        let mut words: Vec<u32> = bytes.chunks(4).map(bytemuck::pod_read_unaligned).collect();
        for _ in 0..random.u8(1..4) {
            let section = sections[random.usize(..sections.len())];
            let word = &mut words[(section.offset / 4 + random.u32(..section.length / 4)) as usize];
            *word =
                [*word ^ 1 << random.u8(..32), random.u32(..), 0, u32::MAX, 1 << 31, (1 << 27) - 1][random.usize(..6)];
        }
        words[3] = format::checksum(bytemuck::cast_slice(&words));
        let Some(level) = Baked::open(bytemuck::cast_slice(&words)).ok().and_then(Baked::level) else { continue };
        let mut walk = Walk::new(level);
        hold(&mut walk, AHEAD, 30);
        misuse(&mut walk, &mut random);
        level.entities().for_each(|entity| _ = (entity.keys().count(), entity.heading()));
        opened += 1;
    }
    assert!((100..1400).contains(&opened), "{opened}");
}
