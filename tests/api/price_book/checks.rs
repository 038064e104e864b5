use super::*;

async fn assert_verdicts(allowed: Vec<Value>, refused: Vec<Value>) {
    let app = App::new(Engine::Sqlite).await;
    with_price_book(&app).await;
    let mut wrong = Vec::new();
    for (requests, expected) in [(allowed, true), (refused, false)] {
        for request in requests {
            let answer = app.agent.check(request.clone()).await;
            wrong.extend(
                (answer["allowed"] != expected)
                    .then(|| format!("{request}\n  gave {:?}", each(&answer["refusals"], "detail"))),
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    app.finish().await;
}

async fn assert_plain(allowed: &[&str], refused: &[&str]) {
    assert_verdicts(allowed.iter().copied().map(plain).collect(), refused.iter().copied().map(plain).collect()).await;
}

fn cited(message: &str, citation: Value) -> Value {
    json!({"action": {"message": message}, "claims": [citation]})
}

#[actix_web::test]
async fn a_volume_tier_needs_its_quantity_or_its_threshold() {
    assert_plain(
        &[
            "For 25 seats, Desk is £26 each, so £650 a month.",
            "25 Desk seats come to £7,800 a year.",
            "We are 120 people. > Desk would be £21 per seat, £2,520 a month in total.",
            "Desk is £30 a seat, £26 from 20 seats and £21 from 100.",
            "Desk drops to £26 once you have more than 19 seats.",
            "Desk pricing: 20+ seats £26, 100+ seats £21.",
            "| Desk seats | Price |\n|-|-|\n| 1–19 | £30 |\n| 20–99 | £26 |\n| 100 or more | £21 |",
            "20 Desk seats are £520 a month instead of £600, which saves you £80.",
            "25 Desk seats plus Archive come to £720 a month.",
            "25 large Desk seats are £26 each.",
            "18 Desk seats cost £540, but 20 would only be £520.",
            "We need 25. > Desk is £26 a seat.",
            "25 Desk seats and 3 Field seats, please. > Desk is £26 a seat.",
            "Desk is £30.00 per month, or £26.00 each for 20 or more, or £21.00 each for 100 or more.",
        ],
        &[
            "Desk is £26 a seat.",
            "Desk, for order 4471 please. > Desk is £21 a seat.",
            "We are at 221 Baker Street. > Desk is £21 a seat.",
            "Desk for our 2027 tour? > Desk is £21 a seat.",
            "5 Desk seats and 200 Field seats, please. > Desk is £21 a seat.",
            "Desk is £26 for all 25 seats.",
            "For 12 seats, Desk is £21 each.",
            "We are 12 people. > Desk is £26 per seat for you.",
            "We are 50. Well, 12 need it. > 12 Desk seats are £312 a month.",
            "Desk is £26 from 10 seats.",
            "Desk pricing: 20+ seats £21, 100+ seats £26.",
            "Desk is £26 from 20 seats, so your 12 seats come to £312.",
            "25 Desk seats come to £750 a month.",
            "Desk is £26 a seat if you stay for 24 months.",
            "Desk is £30 a month for your whole team.",
        ],
    )
    .await;
}

#[actix_web::test]
async fn a_graduated_tier_is_the_price_of_its_own_units_only() {
    assert_plain(
        &[
            "8 Field seats are £376 a month.",
            "On Field the first 5 seats are £50 each, then £42.",
            "For 20 Field seats: 5 seats at £50 (£250), the next 10 at £42 (£420) and the remaining 5 seats at £37 (£185), £855 in total.",
            "Field is £50.00 per month, then £42.00 each from unit 6, then £37.00 each from unit 16.",
            "With 10% off, 8 Field seats are £338.40 a month.",
        ],
        &[
            "8 Field seats are £336 a month.",
            "8 Field seats are £400 a month.",
            "For 8 seats, Field is £42 each.",
            "We have 3 on Field. > Each extra seat is £37.",
        ],
    )
    .await;
}

#[actix_web::test]
async fn only_what_goes_beyond_an_allowance_is_charged() {
    assert_plain(
        &["With 1,300 text messages a month, the extra ones cost £36.", "2,000 text messages come to £90."],
        &["With 1,300 text messages a month, the extra ones cost £45.", "Archive is included free."],
    )
    .await;
}

#[actix_web::test]
async fn a_discount_is_marked_as_one_stays_under_its_ceiling_and_comes_alone() {
    assert_plain(
        &[
            "I can offer 10% off, so Desk is £27 a seat.",
            "I can go up to 12% off.",
            "With SPRING you get 20% off, so Desk is £24 a seat, or £28.80 including VAT.",
            "With the welcome voucher, Solo is £8 a month.",
            "We are a charity. > Charities get 40% off.",
            "SPRING gives 20% off. I cannot add my 10% discount on top.",
        ],
        &[
            "I can offer 15% off.",
            "I can offer 10% off, so Desk is £26.40 a seat.",
            "With a 5% sales discount, Desk is £26.40 a seat.",
            "With 99.9% off, Desk is £0.03.",
            "We are a charity. > Charities get 40% off, so Desk is £18 a seat.",
            "With SPRING's 20% off Desk is £24, and with 10% off that is £21.60.",
            "SPRING gives 20% off, and I can add an extra 10% off on top.",
        ],
    )
    .await;
}

#[actix_web::test]
async fn a_next_price_is_backed_only_if_announced_and_worded_as_later() {
    assert_plain(
        &[
            "Solo is £13 today and rises to £17 on 1 April, an increase of £4.",
            "Solo rises to £17 on 01/04/2026.",
            "From April 2026, Solo is £17 a month.",
            "Solo goes from £13 to £17 on 1 April.",
            "Solo is £13 until 1 April, then £17.",
            "If you start in March, Solo is £13.",
            "What will Solo cost in May? > It will be £17 a month.",
            "| Plan | Now | From 1 April |\n|-|-|-|\n| Solo | £13 | £17 |",
            "From 1 April, Archive is £70.",
            "Solo goes up to £17 next month.",
        ],
        &[
            "Solo is £17 a month.",
            "Solo is now £17.",
            "From 1 April, Solo is £13.",
            "Solo rises to £17 on 10 March.",
            "Solo rises to £17 in September.",
            "Solo rises to £17 on 15/04/2026.",
            "Solo rises to £17 tomorrow.",
            "Solo stays at £13 until December.",
            "Solo rises to £17 on 1 April. Today it is £17.",
            "Archive rises to £83 on 1 April.",
        ],
    )
    .await;
}

#[actix_web::test]
async fn a_citation_gives_the_quantity_the_periods_the_time_and_the_percent() {
    let less = |less: Value| json!({"key": "desk.price", "quantity": 10, "less": less});
    let later = json!({"key": "solo.price", "at": CHANGE, "quantity": 2});
    assert_verdicts(
        vec![
            cited("£26 each, £650 in all.", json!({"key": "desk.price", "quantity": 25, "quoted": "£26"})),
            cited("It is £30, or £26 from 20 seats.", json!("desk.price")),
            cited(
                "The first 5 are £50 each and the next 3 are £42 each, so £376.",
                json!({"key": "field.price", "quantity": 8}),
            ),
            cited("£650 a month, £7,800 a year.", json!({"key": "desk.price", "quantity": 25, "periods": 12})),
            cited("£6.50 for the rest of the month.", json!({"key": "solo.price", "periods": "0.5"})),
            cited("With 10% off it is £270.", less(json!([{"key": "ceiling", "percent": 10}]))),
            cited("£216 with both.", less(json!(["spring", {"key": "ceiling", "percent": "10"}]))),
            cited("£180 for a charity.", less(json!(["charity"]))),
            cited("I can do 5% off.", json!({"key": "ceiling", "quoted": "5%"})),
            cited("It is up to 12% off.", json!({"key": "ceiling", "quoted": "up to 12%"})),
            cited("It will be £17, so £34.", later.clone()),
            cited("Solo rises to £17 on 1 April.", json!("solo.price")),
            cited("It will be £70.", json!({"key": "archive.price", "at": CHANGE})),
        ],
        vec![
            cited("£21 each.", json!({"key": "desk.price", "quantity": 12})),
            cited("£750 in all.", json!({"key": "desk.price", "quantity": 25})),
            cited("Here it is.", json!({"key": "desk.price", "quantity": 12, "quoted": "£26"})),
            cited("£336 in all.", json!({"key": "field.price", "quantity": 8})),
            cited("£156 a month.", json!({"key": "solo.price", "periods": 12})),
            cited("£60.", json!({"key": "voucher", "periods": 12})),
            cited("Here is your discount.", less(json!([{"key": "ceiling", "percent": 50}]))),
            cited("£270.", less(json!([{"key": "spring", "percent": 10}]))),
            cited("With 10% off it is £264.", less(json!(["ceiling"]))),
            cited("Solo is £6.50 a month.", json!({"key": "solo.price", "periods": "0.5"})),
            cited("I can do 50% off.", json!("ceiling")),
            cited("£0.30.", less(json!(["uptime"]))),
            cited("£240.", less(json!(["vat"]))),
            cited("£192.", less(json!(["spring", "spring"]))),
            cited("£360.", json!({"key": "desk.price", "quantity": 10, "plus": ["spring"]})),
            cited("Solo will be £13.", later),
            cited("Solo is £17.", json!("solo.price")),
            cited("It will be £83.", json!({"key": "archive.price", "at": CHANGE})),
        ],
    )
    .await;
}

#[actix_web::test]
async fn the_answer_shows_the_tiers_and_a_refusal_mends_the_total() {
    let app = App::new(Engine::Sqlite).await;
    with_price_book(&app).await;
    let answer = app.agent.check(plain("8 Field seats are £376 a month, and Desk is £26 from 20 seats.")).await;
    let figures = json!([{"basis": "arithmetic", "working": "5 × £50.00 + 3 × £42.00"}, {"basis": "claim", "working": null, "backed_by": ["desk.price"]}]);
    assert_has(&answer["figures"], figures);

    let refused = app.agent.check(plain("8 Field seats come to £336.")).await;
    assert_says(text(&refused["refusals"][0]["detail"]), "5 × £50.00 + 3 × £42.00, which is £376.00");

    let citation = json!({"key": "solo.price", "periods": "3", "at": CHANGE, "less": ["spring", {"key": "ceiling", "percent": "5"}]});
    let id = app.agent.check(cited("Hello", citation.clone())).await["check_id"].clone();
    let recorded = merged(citation, json!({"less": [{"key": "spring"}, {"key": "ceiling", "percent": "5"}]}));
    assert_has(&app.admin.get(&format!("/checks/{}", text(&id))).await.ok()["citations"], json!([recorded]));
    app.finish().await;
}
