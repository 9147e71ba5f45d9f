//! A map as people save it bakes as a clean one does, and a broken one is refused with its line.

use glam::DVec3;

use crate::support::{Block, Folder, PLAIN, Shot, entity, level, texts, world};

fn room() -> String {
    texts(&Block::new([0, 0, 0], [256, 256, 128]).shell(), PLAIN)
}

fn start() -> String {
    entity("info_player_start", &[("origin", "64 64 24"), ("message", "Café")], "")
}

#[test]
fn the_way_a_map_is_saved_changes_nothing() {
    let (folder, clean) = (Folder::new(), world(&room()) + &start());
    let expected = folder.bake(&clean).bytes;
    let latin_1: Vec<u8> = clean.chars().map(|character| character as u8).collect();
    let variants = [
        ("CRLF", clean.replace('\n', "\r\n").into_bytes()),
        ("CR", clean.replace('\n', "\r").into_bytes()),
        ("BOM", format!("\u{feff}{clean}").into_bytes()),
        ("Latin-1", latin_1),
        ("tabs", clean.replace("\" \"", "\"\t\"").replace(") (", ")\t(").replace('\n', " \n\t").into_bytes()),
        ("comments", clean.replace("{\n", "; a \"{\"\n{ // }\n").replace(" 1 1\n", " 1 1 //TX1\n").into_bytes()),
        ("no final newline", clean.trim_end().into()),
        ("one line", clean.replace('\n', " ").into_bytes()),
        ("tight brackets", clean.replace("( ", "(").replace(" )", ")").into_bytes()),
        ("Quake 2 flags", clean.replace(" 1 1\n", " 1 1 134217728 1 300\n").into_bytes()),
        ("other numbers", clean.replace(" 0 0 0 1 1", " -0 0.0 0e0 +1 1.000000").into_bytes()),
        ("upper case", clean.replace("wall", "WALL").into_bytes()),
        ("the world last", (start() + &world(&room())).into_bytes()),
    ];
    for (name, text) in variants {
        let output = folder.bake(text);
        assert!(output.bytes == expected && output.warnings.is_empty(), "{name}: {:?}", output.warnings);
    }
}

#[test]
fn values_keep_their_quotes_and_backslashes() {
    let keys = [
        ("escaped", r#"say \"hi\" // twice"#, r#"say "hi" // twice"#),
        ("bare", r#"say "hi" and "bye""#, r#"say "hi" and "bye""#),
        ("folder", r"C:\maps\", r"C:\maps\"),
        ("marks", "{ a; b } // c", "{ a; b } // c"),
        ("empty", "", ""),
    ];
    let text = entity("worldspawn", &keys.map(|(key, typed, _)| (key, typed)), &room());
    let level = level(&Folder::new().bake(text));
    for (key, _, value) in keys {
        assert_eq!(level.entity_at(0).unwrap().get(key), Some(value));
    }
}

#[test]
fn a_broken_map_is_refused_with_its_line_and_cause() {
    let (folder, clean) = (Folder::new(), world(&room()));
    let broken = [
        (clean.replacen(" 0 0 0 1 1", " 0 0 zero 1 1", 1), 4, "expected a number, but found `zero`"),
        (clean.replacen(" 0 0 0 1 1", " 0 0 0 1 NaN", 1), 4, "expected a number"),
        (clean.replacen(')', "", 1), 4, "expected `)`"),
        (clean.replacen("worldspawn\"", "worldspawn", 1), 2, "quote is not closed"),
        (clean.replacen(" \"worldspawn\"", "", 1), 2, "`classname` has no value"),
        (clean.replacen("}\n", "", 1), 10, "the brush at line 3"),
        (clean[..clean.len() - 2].to_owned(), 51, "the entity at line 1, but found the end of the file"),
        (world("{\nbrushDef\n{\n}\n}\n"), 3, "Standard or Valve"),
        (clean.clone() + &entity("light", &[("origin", "1,2,3")], ""), 52, "not three numbers"),
        (world(&Block::new([0, 0, 0], [40_000, 8, 8]).text(PLAIN)), 3, "limit of ±32768"),
        (world(&Block::new([900_000, 0, 0], [900_008, 8, 8]).text(PLAIN)), 3, "limit of ±32768"),
        (world(&format!("{{\n{}}}\n", "( 0 0 0 ) ( 0 1 0 ) ( 1 0 0 ) a 0 0 0 1 1\n".repeat(1025))), 3, "limit of 1024"),
    ];
    for (text, line, cause) in broken {
        let refusal = folder.refusal(text.replace('\n', "\r\n"));
        assert!(refusal.0 == Some(line) && refusal.1.contains(cause), "{refusal:?} should be {cause} at {line}");
    }
    for empty in [String::new(), world(""), world(&Block::new([0; 3], [8; 3]).text("clip 0 0 0 1 1"))] {
        assert!(folder.refusal(empty).1.contains("nothing to draw"));
    }
}

#[test]
fn a_degenerate_brush_is_skipped_with_its_line() {
    let (folder, cube) = (Folder::new(), Block::new([8, 8, 8], [40, 40, 40]));
    let expected = folder.bake(world(&room())).bytes;
    let open: String = cube
        .text(PLAIN)
        .lines()
        .enumerate()
        .filter(|&(line, _)| line != 2)
        .map(|(_, text)| format!("{text}\n"))
        .collect();
    let inside_out = Block { half: DVec3::new(-16.0, -16.0, 16.0), turn: -glam::DMat3::IDENTITY, ..cube }.text(PLAIN);
    let flat = Block { half: DVec3::new(16.0, 16.0, 1e-4), ..cube }.text(PLAIN);
    let patch = "{\npatchDef2\n{\nwall\n( 3 3 0 0 0 )\n(\n)\n}\n}\n".to_owned();
    for brush in [open, inside_out, flat, patch, "{\n}\n".to_owned()] {
        let output = folder.bake(world(&(brush + &room())));
        assert!(output.bytes == expected);
        assert!(matches!(&output.warnings[..], [only] if only.contains("level.map:3: ") && only.contains("skipped")));
    }
}

#[test]
fn a_layer_omitted_from_export_takes_its_groups_and_entities_with_it() {
    let pillar = Block::new([128, 0, 0], [160, 256, 128]).text(PLAIN);
    let map = |omit| {
        let layer = [("_tb_type", "_tb_layer"), ("_tb_id", "1"), ("_tb_layer_omit_from_export", omit)];
        world(&room())
            + &start()
            + &entity("func_detail", &[("_tb_group", "3")], &pillar)
            + &entity("func_group", &[("_tb_type", "_tb_group"), ("_tb_id", "3"), ("_tb_group", "2")], &pillar)
            + &entity("func_group", &[("_tb_type", "_tb_group"), ("_tb_id", "2"), ("_tb_layer", "1")], &pillar)
            + &entity("func_group", &layer, &pillar)
            + &entity("info_notnull", &[("origin", "8 8 8"), ("_tb_layer", "1")], "")
    };
    let folder = Folder::new();
    assert!(folder.bake(map("1")).bytes == folder.bake(world(&room()) + &start()).bytes);
    assert_eq!(Shot::of(&level(&folder.bake(map("0"))), [64, 64, 64], [99, 64, 64]).reach(), 64.0);
}

#[test]
fn no_damage_to_a_map_makes_the_baker_panic() {
    let door = entity("func_door", &[("angle", "90")], &Block::new([96, 0, 0], [104, 256, 128]).text(PLAIN));
    let valve = Block::new([8; 3], [40; 3]).text("*wall [ 1 0 0 0 ] [ 0 1 1 0 ] 0 1 1");
    let (folder, clean) = (Folder::new(), world(&(room() + &valve)) + &door + &start());
    let words: Vec<_> = clean.split_inclusive([' ', '\n']).collect();
    let numbers = ["0 ", "1e300 ", "-1e-300 ", "0.001 ", "32768 ", "-7 ", "255.999 "];
    let marks = ["", "{\n", "}\n", "\"", "portal ", "skip ", "hint ", "+ ", "\"\" ", "é"];
    let (mut random, mut baked) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..100 {
        let mut damaged = words.clone();
        for _ in 0..random.usize(1..5) {
            let word = &mut damaged[random.usize(..words.len())];
            *word = random.choice(if word.trim().parse::<f64>().is_ok() { &numbers[..] } else { &marks[..] }).unwrap();
        }
        baked += folder.try_bake(damaged.concat()).map(|output| level(&output)).into_iter().count();
    }
    assert!((5..95).contains(&baked), "{baked} were baked");
}
