//! OBJ files as people save them, and the clusters that models are cut into.

use glam::{IVec3, Vec3};
use postern::Animation;
use postern::format::{self, CLUSTER_VERTICES, Cluster, ModelInfo, Triangle};
use postern_bake::{Kind, Options};

use crate::sources::{ball, obj};
use crate::stage::*;

const CLEAN: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\n\
                     f 1/1 2/2 3/3\nf 1/1 3/3 4/4\n";

fn quarters() -> Vec<u8> {
    png(2, 2, |x, y| [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]][(2 * y + x) as usize])
}

#[test]
fn an_untidy_file_bakes_to_the_same_bytes_as_a_clean_one() {
    let untidy = "\u{feff}# caf\u{e9}\r\nmtllib my caf\u{e9}.mtl\r\n\tv\t0 0 0 # first\r\nv 1e0 -0.0 0 1\r\nv 1 0 \\\r\n 1\r\n\
                  v +0 0 1.\r\n\r\nvt 0\r\nvt 1 0 0\r\nvt 1 1\r\nvt 0 1\r\ns off\r\nusemtl Material #1\r\nf -4/-4 -3/-3 -2/-2 -1/-1";
    let library = "\u{feff}newmtl Material #1\r\nKd 0.8 0.8 0.8\r\nmap_Kd -bm 1 -s 1 1 1 art work\\t 1.PNG";
    let clean = [("m.obj", CLEAN.as_bytes()), ("a.mtl", b"newmtl m\nmap_Kd t.png\n"), ("t.png", &quarters())];
    let untidy =
        [("m.OBJ", untidy.as_bytes()), ("my caf\u{e9}.mtl", library.as_bytes()), ("art work/t 1.PNG", &quarters())];
    let [clean, untidy] = [clean, untidy].map(|files| try_bake(&files, &z_up(None)).unwrap());
    assert_eq!(untidy.warnings, [""; 0]);
    assert!(clean.bytes == untidy.bytes);
}

#[test]
fn a_texture_is_the_right_way_up() {
    let model =
        model(&[("m.obj", CLEAN.as_bytes()), ("a.mtl", b"newmtl m\nmap_Kd C:\\old\\t.png"), ("t.png", &quarters())]);
    assert_colour(colour_at(&model, 0.25, 0.75), [255, 0, 0]);
    assert_colour(colour_at(&model, 0.75, 0.75), [0, 255, 0]);
    assert_colour(colour_at(&model, 0.25, 0.25), [0, 0, 255]);
}

#[test]
fn y_is_up_unless_told_otherwise() {
    let file = [("m.obj", &b"v 0 0 0\nv 1 0 0\nv 0 2 1\nf 1 2 3"[..])];
    let bounds = bake(&file, &Options::default()).model("m").unwrap().bounds();
    assert_eq!(bounds, [Vec3::new(0.0, -1.0, 0.0), Vec3::new(1.0, 0.0, 2.0)]);
}

#[test]
fn a_concave_face_keeps_its_outline_from_whichever_corner_it_starts() {
    let points = "v 0 0 0\nv 3 0 0\nv 3 0 2\nv 2 0 2\nv 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nf";
    for first in 0..8 {
        let text = (0..8).fold(points.to_owned(), |text, step| format!("{text} {}", (first + step) % 8 + 1));
        let areas: Vec<_> =
            triangles(&model(&[("u.obj", text.as_bytes())]), &Animation::default()).iter().map(area_vector).collect();
        assert!(areas.iter().all(|area| area.y < 0.0));
        assert!((areas.iter().sum::<Vec3>().y + 5.0).abs() < 0.01);
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let start = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    for (line, cause) in [
        ("f 1 2 4", "no vertex 4"),
        ("f 0 1 2", "no vertex 0"),
        ("f 1 2 -4", "no vertex -4"),
        ("f 1/1 2/1 3/1", "no texture coordinate 1"),
        ("f 1 2", "has 2"),
        ("v 1 2", "needs 3 numbers"),
        ("v 1,5 2 3", "\"1,5\" is not a finite number"),
        ("v nan 2 3", "\"nan\" is not a finite number"),
        ("\0\u{1}", "not an OBJ statement"),
    ] {
        let error = refusal(&[("bad.obj", format!("{start}{line}").as_bytes())]);
        assert!(error.contains("bad.obj:4: ") && error.contains(cause), "{error}");
    }
    assert!(refusal(&[("empty.obj", start.as_bytes())]).contains("nothing to draw"));
    assert!(refusal(&[("hero.fbx", b"")]).contains("hero.fbx: unknown type of file"));
}

#[test]
fn a_missing_library_or_texture_gets_one_warning() {
    for (files, missing) in [(1, "a.mtl"), (2, "t.png")] {
        let all = [("m.obj", CLEAN.as_bytes()), ("a.mtl", b"newmtl m\nmap_Kd t.png\n")];
        let output = try_bake(&all[..files], &z_up(None)).unwrap();
        assert!(matches!(&output.warnings[..], [only] if only.contains(missing)), "{:?}", output.warnings);
        assert!(output.inputs.iter().any(|input| input.ends_with(missing)));
    }
}

#[test]
fn clusters_hold_their_vertices_and_are_culled_only_when_they_face_away() {
    let model = model(&[("ball.obj", &obj(&[("ball".into(), ball(24))]))]);
    let (mut random, mut culled) = (fastrand::Rng::with_seed(1), 0);
    for cluster in model.clusters() {
        assert!(usize::from(cluster.vertex_count) <= CLUSTER_VERTICES);
        assert_eq!(cluster.flags, Cluster::PLAIN, "flat colours are not tints");
        let vector = |parts: [i16; 3]| IVec3::from(parts.map(i32::from)).as_dvec3();
        let points: Vec<_> = vertices(&model, cluster).map(|(_, vertex)| vector(vertex.position)).collect();
        assert!(points.iter().all(|point| point.distance(vector(cluster.centre)) <= cluster.radius.into()));
        for _ in 0..200 {
            let eye = vector([(); 3].map(|()| random.i16(..))) * 3.0;
            let to = vector(cluster.centre) - eye;
            let limit = f64::from(cluster.cone_cutoff) * to.length() + 127.0 * f64::from(cluster.radius);
            if to.dot(vector(cluster.cone_axis.map(i16::from))) >= limit {
                culled += 1;
                let own = format::run(
                    model.file().section::<Triangle>(),
                    cluster.first_triangle,
                    cluster.triangle_count.into(),
                );
                let mut corners = own.iter().map(|triangle| triangle.corners().map(|corner| points[corner]));
                assert!(corners.all(|[a, b, c]| (b - a).cross(c - a).dot(eye - a) <= 0.0));
            }
        }
    }
    assert!(culled > model.clusters().len() * 200 / 4, "{culled}");
    assert_closed(&triangles(&model, &Animation::default()));
}

#[track_caller]
fn assert_closed(triangles: &[[Vec3; 3]]) {
    let corners = triangles.iter().map(|triangle| triangle.map(|point| point.to_array().map(f32::to_bits)));
    let edges: std::collections::BTreeSet<_> = corners.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
    assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))));
}

#[test]
fn a_simplified_model_keeps_to_its_budget_and_its_shape() {
    let file = obj(&[("ball".into(), ball(24))]);
    let options = Options { triangles: Some(300), ..z_up(Some(Kind::Model)) };
    let triangles = triangles(&bake(&[("ball.obj", &file)], &options).model("ball").unwrap(), &Animation::default());
    assert!((250..=300).contains(&triangles.len()), "{}", triangles.len());
    let volume: f32 = triangles.iter().map(|triangle| area_vector(triangle).dot(triangle[0]) / 3.0).sum();
    assert!(volume > 0.88 * 4.19, "{volume}");
    assert_closed(&triangles);
}

#[test]
fn a_picture_is_a_sprite_of_32_texels_a_metre() {
    let image = png(48, 96, |x, y| if x < 24 { [255, (y < 48) as u8 * 255, 0, 255] } else { [255, 255, 255, 0] });
    let tree = model(&[("tree.png", &image)]);
    assert_eq!(tree.info().facing, ModelInfo::UPRIGHT);
    assert_eq!(tree.bounds(), [Vec3::new(-0.75, 0.0, 0.0), Vec3::new(0.75, 0.0, 3.0)]);
    assert_colour(colour_at(&tree, -0.4, 2.5), [255, 255, 0]);
    assert_colour(colour_at(&tree, -0.4, 0.5), [255, 0, 0]);
    assert_colour(colour_at(&tree, 0.4, 1.0), BACKGROUND);

    let spark = model(&[("spark.facing.png", &image)]);
    assert_eq!((spark.name(), spark.info().facing, spark.bounds()[1].z), ("spark", ModelInfo::FACING, 1.5));
}
