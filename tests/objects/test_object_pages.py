"""The map, the heat map and Changes in a browser."""

import re

import pandas as pd
from playwright.sync_api import expect

from cvicore import compare, diff
from harness.dashboard import drawn_traces, wait_until_idle
from tests.objects.test_changes import OLD, with_every_event
from tests.objects.test_objects import MAP
from tests.visiting import (
    add,
    answer,
    choose,
    confirm,
    correct,
    download,
    give_role,
    go_to,
    reload,
    upload,
    words_of_saved_picture,
)


def open_tab(page, name, charts):
    page.get_by_role("tab", name=name).click()
    wait_until_idle(page)
    plots = page.locator(f"[class*=st-key-{charts}-] .cvi-plot")
    plots.first.scroll_into_view_if_needed()
    expect(plots.first.locator(".nsewdrag")).to_be_attached()
    return plots


def listed(page, folder):
    return pd.read_csv(download(page, "Download these objects", folder), index_col="id")


def test_a_region_and_a_cell_list_their_objects(visit, tmp_path):
    page, table = visit("/compare?example=map", height=1500), pd.read_csv(MAP, index_col="id")
    plots = open_tab(page, "Map", "map")
    box = plots.nth(1).locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 40, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 150, box["y"] + 170, steps=5)
    page.mouse.up()
    expect(page.get_by_text("objects in the region")).to_be_visible()
    (drawn,) = plots.first.evaluate("plot => plot.layout.shapes")
    across, up = (
        table[f"tsne_{n}"].between(*sorted([drawn[f"{a}0"], drawn[f"{a}1"]])) for n, a in ("1x", "2y")
    )
    assert list(listed(page, tmp_path).index) == list(table.index[across & up]) != []
    choose(page, "Clustering", "kmeans_16")
    for tab in (None, "Mistakes"):
        if tab:
            open_tab(page, tab, "mistakes")
            open_tab(page, "Map", "map")
        in_region = listed(page, tmp_path)
        assert list(in_region.index) == list(table.index[across & up]) and set(in_region["run"]) == {
            "kmeans_16"
        }
        assert [shape["x0"] for shape in plots.first.evaluate("plot => plot.layout.shapes")] == [drawn["x0"]]
    assert "kmeans_16" in words_of_saved_picture(
        page, tmp_path, page.locator("[class*=st-key-map-] figure").last
    )
    page.get_by_role("button", name="Clear the region").click()
    expect(page.get_by_text("1,797 objects in all")).to_be_visible()

    choose(page, "Clustering", "hdbscan")
    heat_map = open_tab(page, "Mistakes", "mistakes").first
    rows, columns = heat_map.evaluate("plot => [plot.layout.yaxis.ticktext, plot.layout.xaxis.ticktext]")
    box = heat_map.locator(".nsewdrag").bounding_box()
    x = box["x"] + box["width"] * (columns.index("(unassigned)") + 0.5) / len(columns)
    y = box["y"] + box["height"] * (rows.index("8") + 0.5) / len(rows)
    page.mouse.move(x, y)
    expect(heat_map).to_contain_text("Class 8 in cluster (unassigned)")
    page.mouse.click(x, y)
    expect(page.get_by_text("of the class “8” in the cluster “(unassigned)”")).to_be_visible()
    assert list(listed(page, tmp_path).index) == list(table.query("truth == 8 and hdbscan == -1").index)
    choose(page, "Where does this candidate go wrong?", "kmeans_16")
    expect(page.get_by_text("Click a cell")).to_be_visible()
    everything = pd.read_csv(download(page, "Objects, by kmeans_16", tmp_path), index_col="id")
    assert everything["name"].tolist() == compare(MAP).objects("kmeans_16")["name"].tolist()
    assert set(everything["run"]) == {"kmeans_16"} != {compare(MAP).recommended}


def test_a_study_has_a_map_on_chosen_columns_and_a_saved_report_has_none(visit):
    page = visit("/study", height=1500)
    upload(
        page, "mine.csv", pd.read_csv(MAP).rename(columns={"tsne_1": "u", "tsne_2": "v"}).to_csv(index=False)
    )
    page.get_by_role("tab", name="Map").click()
    choose(page, "Across", "v")
    choose(page, "Up", "u")
    expect(page.get_by_text("Placed by “v” and “u”.")).to_be_visible()
    upload(page, "saved.json", compare(MAP).to_json())
    page.get_by_role("tab", name="Map").click()
    expect(page.get_by_text("holds no objects").locator("visible=true")).to_have_count(1)


OLD_BOX, NEW_BOX = 0, 1


def as_csv(labels):
    return labels.rename("cluster").rename_axis("id").to_csv()


def test_changes_from_upload_to_estimate(visit, tmp_path):
    page, new = visit("/changes"), with_every_event()
    expect(answer(page)).to_contain_text("Of 1,438 shared objects")
    assert {"Merged", "Split", "New", "Gone"} <= drawn_traces(page).keys()
    add(page, {"old.csv": as_csv(new)}, box=NEW_BOX)  # The box counts, and not the name.
    expect(page.get_by_text("Now add the old version.")).to_be_visible()
    expect(answer(page)).to_have_count(0)
    add(page, {"new.csv": as_csv(OLD)}, box=OLD_BOX)
    expect(answer(page)).to_have_text(diff(OLD, new).verdict)
    stable = download(page, "Objects with stable ids", tmp_path)
    page.get_by_role("button", name="Swap old and new").click()
    expect(page.get_by_text("200 objects added, and 50 removed")).to_be_visible()
    go_to(page, "Compare", "Changes")
    expect(page.get_by_text("Old version: “old.csv”")).to_be_visible()
    expect(page.get_by_text("200 objects added, and 50 removed")).to_be_visible()

    add(page, {"third.csv": as_csv(new.replace({4: 5}))}, box=OLD_BOX)
    add(page, {"stable.csv": stable.read_text("utf-8")}, box=NEW_BOX)
    expect(page.get_by_text("Old version: “stable.csv”")).to_be_visible()
    expect(page.get_by_role("button", name="Swap old and new")).to_have_count(0)
    ids = pd.read_csv(download(page, "Objects with stable ids", tmp_path))["stable"]
    assert set(ids) < set(diff(OLD, new).objects["stable"]) and ids.nunique() == 7
    expect(answer(page)).to_have_text("Of 1,450 shared objects, 13.8% moved. Two clusters merged.")
    page.get_by_role("tab", name="Objects").click()
    wait_until_idle(page)
    assert listed(page, tmp_path)["status"].tolist() == ["moved"] * 200

    page.get_by_role("link", name="Is the change an improvement?").click()
    expect(page.get_by_text("on the 1,450 objects that both hold")).to_be_visible()
    page.get_by_role("button", name="Ask where the two disagree").click()
    expect(page.get_by_role("button", name=re.compile("^Yes|^Same"))).to_be_visible()
    reload(page)
    expect(page.get_by_role("link", name="holds no versions")).to_be_visible()


def test_the_column_of_clusters_can_be_corrected(visit):
    page, tables = (
        visit("/changes"),
        [pd.DataFrame({"kmeans": OLD, "ward": OLD.index.str[-1]}) for _ in range(2)],
    )
    tables[1]["ward"] = tables[1]["ward"].replace({"1": "2"})
    add(
        page,
        {f"{day}.csv": table.to_csv(index_label="id") for day, table in zip("ab", tables, strict=True)},
        box=0,
    )
    expect(answer(page)).to_have_count(0)
    for file in (0, 1):
        give_role(page, "ward", "New version" if file else "Old version", file)
    confirm(page)
    expect(answer(page)).to_have_text("Of 1,600 shared objects, 10% moved. Two clusters merged.")
    add(page, {"b.csv": tables[0].to_csv(index_label="id")}, box=OLD_BOX)
    expect(page.get_by_text("old, “ward” of “b (2).csv”; new, “ward” of “b.csv”")).to_be_visible()
    add(page, {"a.csv": tables[0].to_csv(index_label="id")}, box=OLD_BOX)
    correct(page, "kmeans", "Old version")
    expect(page.get_by_text("old, “kmeans” of “a.csv”; new, “ward” of “b.csv”")).to_be_visible()
