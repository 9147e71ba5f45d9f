//! A version 1 file always opens, and the records are those of `docs/format.md`.
//!
//! The fixture is never baked again: it stands for the files that users already have. It is a house of two rooms on a
//! terrain, with a door between them that a trigger opens, a ramp, and two props, of which one is skinned.

use postern::format::{self, Record};
use postern::walk::Walk;
use postern::{Baked, Controls, Game, Level, Subject};
use postern_tests::shot::Camera;

fn version_1() -> Level<'static> {
    Baked::open(postern::include_baked!("../fixtures/version-1.pstn")).unwrap().level().unwrap()
}

#[test]
fn a_version_1_file_opens_whole() {
    let level = version_1();
    let file = level.file();
    assert_eq!(file.section::<format::Cell>().len(), 3);
    assert_eq!(file.section::<format::Portal>().len(), 2);
    assert_eq!(file.section::<format::Face>().len(), 86);
    assert_eq!(file.section::<format::Texture>().len(), 6);
    assert_eq!(file.section::<format::Prop>().len(), 2);
    assert_eq!(file.section::<format::Solid>().len(), 14);

    assert_eq!(level.entities().len(), 10);
    assert_eq!(level.entities().map(|entity| entity.keys().count()).sum::<usize>(), 36);
    assert_eq!(level.entity_at(0).unwrap().get("message"), Some("Version one"));
    assert_eq!(level.entities().find(|entity| entity.class() == "func_door").unwrap().mover(), Some(0));

    assert_eq!(file.section::<format::ModelInfo>().len(), 2);
    let (flag, wedge) = (file.model("flag").unwrap(), file.model("wedge").unwrap());
    assert_eq!((flag.clips().len(), wedge.clips().len()), (1, 0));
    assert!((flag.clip("Wave").unwrap().seconds() - 1.0).abs() < 1e-3);
}

#[test]
fn a_version_1_level_is_walked_and_drawn() {
    let level = version_1();
    let mut walk = Walk::new(level);
    assert_eq!(walk.player_cell().and_then(|cell| walk.level().cell_name(cell)), Some("hall"));

    let shot = Camera::new(80, 60).shoot(|frame| walk.draw(frame));
    assert_eq!(shot.stats.dropped, 0);
    assert_eq!(shot.count(Subject::Nothing), 0, "the hall is closed");
    assert!(shot.shown().filter(|sample| matches!(sample.subject, Subject::Face(_))).count() > 80 * 60 / 2);

    for _ in 0..150 {
        walk.tick(Controls { forward: 1.0, ..Controls::default() });
    }
    let feet = walk.feet().metres();
    assert!(feet.x > 7.0, "the door at 6.25 m lets the player through, but they are at {feet}");
}

/// The row of the specification's table of sections that `T` should have.
fn row<T: Record>() -> String {
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap();
    format!("| {} | `{name}` | {} |", T::SECTION, size_of::<T>())
}

#[test]
fn sections_and_record_sizes_are_those_of_the_specification() {
    macro_rules! rows {
        ($($record:ident)*) => { [$(row::<format::$record>()),*] };
    }
    let records = rows!(
        LightTable Texture Texel LevelInfo Plane Vertex Corner Mapping Face DrawNode LightSample CellNode Cell Portal
        CellPortal Cluster MeshVertex Triangle Prop ModelInfo Joint Influence ClipInfo Track Key SolidNode Solid Side
        TerrainInfo TerrainSample TextByte EntityInfo EntityKey MoverInfo Trigger TriggerTarget
    );
    let specification = include_str!("../../docs/format.md");
    let table = specification.lines().skip_while(|line| !line.starts_with("| Section |")).skip(2);
    assert_eq!(table.take_while(|line| !line.is_empty()).collect::<Vec<_>>(), records);
    assert!(specification.contains(&format!("**Header** ({} bytes)", size_of::<format::Header>())));
}

#[test]
fn the_smallest_sections_are_read_from_their_copies() {
    use postern::format::{Face, Plane, SECTIONS, Texel};

    let (file, mut places) = (Baked::open(postern_demo::FILE).unwrap(), [&[][..]; SECTIONS]);
    let mut ram = vec![0; (file.bytes().len() - size_of_val(file.section::<Texel>())) / 4];
    let copied = file.with_sections_in(&mut places, &mut ram);
    let is_in_file = |section: &[u8]| file.bytes().as_ptr_range().contains(&section.as_ptr());
    let faces = [file, copied].map(|file| bytemuck::cast_slice::<Face, u8>(file.section()));
    assert!(faces[0] == faces[1] && !is_in_file(faces[1]));
    assert_eq!(copied.section::<Plane>(), file.section::<Plane>());
    assert!(is_in_file(bytemuck::cast_slice(copied.section::<Texel>())));
}
