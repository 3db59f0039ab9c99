import pytest

from vbspider.values.names import byline_cue, embedded_byline, read_names, read_source


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("By Ann Lee", ["Ann Lee"]),
        ("ByAnn Lee", ["Ann Lee"]),
        ("By Phil Lee and Nat Wu", ["Phil Lee", "Nat Wu"]),
        ("Von Dr. rer. nat. Eva Au und Mag. Jan Ott", ["Eva Au", "Jan Ott"]),
        ("Text von Eva Au Illustration von Jan Ott", ["Eva Au"]),
        ("本报记者张三发自上海", ["张三"]),
        ("由张三发表于 2024-10-15", ["张三"]),
        ("記者張三／攝影", []),
        ("BY ANN LEE AND BO WU", ["ANN LEE", "BO WU"]),
        ("Ann Lee, Bo Wu, and Cy Ray", ["Ann Lee", "Bo Wu", "Cy Ray"]),
        ("By Ann Lee | Climate Change | 5 min read", ["Ann Lee"]),
        ("By Ann Lee, Senior Reporter, Harbour Post and Bo Wu", ["Ann Lee", "Bo Wu"]),
        ("Ann Lee Transport editor", ["Ann Lee"]),
        ("By Ann Lee, Sr. Director of Sales", ["Ann Lee"]),
        ("Dr. Ann Lee, PhD, RD & Bo Ma, M.D.", ["Ann Lee", "Bo Ma"]),
        ("By Ann Lee ann@example.org and Bo Wu @bowu Follow", ["Ann Lee", "Bo Wu"]),
        ("Posted on May 5, 2024 by ann84 in Travel, Food", ["ann84"]),
        ("Written by Ann Lee. Reviewed by Bo Wu", ["Ann Lee"]),
        ("Ann Lee, edited by Bo Wu", ["Ann Lee"]),
        ("By Ann Lee with Reuters", ["Ann Lee"]),
        ("By Ann Lee The Associated Press", ["Ann Lee"]),
        ("Ann Lee (Berlin), Bo Wu (Paris)", ["Ann Lee", "Bo Wu"]),
        ("Ann Lee1,2*, Bo Wu3† and Cy Ray 1", ["Ann Lee", "Bo Wu", "Cy Ray"]),
        ("Ann Lee a, b, Bo Wu c", ["Ann Lee", "Bo Wu"]),
        ("Ann Lee · Bo Wu · Cy Ray", ["Ann Lee", "Bo Wu", "Cy Ray"]),
        ("Tom Hill, Jr. and Eva van der Berg", ["Tom Hill, Jr.", "Eva van der Berg"]),
        ("Lee, Ann", ["Lee, Ann"]),
        ("Lee, Ann Marie", ["Lee, Ann Marie"]),
        ("Lee, Ann; Wu, Bo", ["Lee, Ann", "Wu, Bo"]),
        ("Lee, A., Wu, B. C.", ["Lee, A.", "Wu, B. C."]),
        ("A. B. Lee and Mei You", ["A. B. Lee", "Mei You"]),
        ("Reuters", ["Reuters"]),
        ("By Staff Writer", ["Staff Writer"]),
        ("dpa, AFP", ["dpa", "AFP"]),
        ("15.10.2024, 09:30 Uhr von Eva von der Au und Jörg Öl, dpa", ["Eva von der Au", "Jörg Öl", "dpa"]),
        ("Text: Eva Au Foto: Jan Ott", ["Eva Au"]),
        ("Eva Au vor 2 Stunden", ["Eva Au"]),
        ("Par Léa Roux et Jean-Luc d'Arc", ["Léa Roux", "Jean-Luc d'Arc"]),
        ("Por Ana de la Vega y Luis Paz", ["Ana de la Vega", "Luis Paz"]),
        ("Автор: Анна Ли", ["Анна Ли"]),
        ("بقلم: سارة أحمد", ["سارة أحمد"]),
        ("作者：张三 李四", ["张三", "李四"]),
        ("撰稿人：张　三、欧阳小四", ["张三", "欧阳小四"]),
        ("2024-10-15 09:30 来源：海港日报 作者：张三 责任编辑：李四", ["张三"]),
        ("来源：海港日报作者：张三编辑：李四", ["张三"]),
        ("□ 本报记者 张三 通讯员 李四", ["张三", "李四"]),
        ("文/张三 图/李四", ["张三"]),
        ("文｜张三", ["张三"]),
        ("记者 张三/文 李四/摄", ["张三"]),
        ("作者：张三 浏览次数：120", ["张三"]),
        ("张三1, 李四2*", ["张三", "李四"]),
        ("作者：约翰·史密斯", ["约翰·史密斯"]),
        ("采写：海港记者 张三 李四", ["张三", "李四"]),
        ("Par Léa Roux, le mercredi 15 mai 2024 à 15h24", ["Léa Roux"]),
        ("홍길동 기자", ["홍길동"]),
        ("著者：山田 太郎", ["山田 太郎"]),
    ],
)
def test_bylines(text, names):
    assert read_names(text) == names


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Photo by Ann Lee",
        "Reviewed by Ann Lee, MD",
        "责任编辑：张三",
        "记者 张三 摄",
        "来源：海港日报",
        "作者： 来源：海港日报",
        "作者：佚名",
        "May 5, 2024",
        "Share this article",
        "Tags: Travel, Food",
        "https://example.org/ann",
        "By the end of the year, the bridge was open.",
        "However, the council said no.",
        "The bridge was built by Ann Lee.",
        "Ann Lee opened the bridge on Monday",
        "Here is a step-by-step guide",
        "How To Build A Bridge",
        "记者从市交通局了解到，大桥将于下月通车。",
    ],
)
def test_what_names_no_author(text):
    assert read_names(text) == []


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("By Ann Lee", "author"),
        ("By", "author"),
        ("Von", "author"),
        ("Edited by Ann Lee", "editor"),
        ("Foto: Jan Ott", "photo"),
        ("来源：海港日报", "source"),
        ("来源：海港日报 作者：张三", "author"),
        ("Eva von der Au", None),
        ("The bridge was hit by a barge", None),
    ],
)
def test_byline_cue(text, role):
    assert byline_cue(text) == role


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("新华社北京10月15日电（记者 张三、李四）大桥今日通车。", ["张三", "李四"]),
        ("大桥今日通车，两岸居民出行更便利。（文/张三）", ["张三"]),
        ("大桥今日通车。（海港日报记者张三）", ["张三"]),
        ("本报讯 记者张三报道：大桥今日通车。", ["张三"]),
        ("【張三╱台北報導】大橋今日通車。", ["張三"]),
        ("The bridge opened. (Reporting by Ann Lee in Oslo and Bo Wu; Editing by Cy Ray)", ["Ann Lee", "Bo Wu"]),
        ("大桥今日通车。（责任编辑：张三）", []),
        ("The planner (by Harbour Rail) is free.", []),
        ("The bridge (designed by Ann Lee) opened.", []),
        ("记者从市交通局了解到，大桥今日通车。", []),
    ],
)
def test_embedded_byline(text, names):
    assert embedded_byline(text) == names


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("2024-10-15 来源：新华网 作者：张三", "新华网"),
        ("（来源：《海港日报》）", "海港日报"),
        ("Source: Harbour Post | Share", "Harbour Post"),
        ("Quelle: dpa", "dpa"),
        ("来源：海港经济报道", "海港经济报道"),
        ("来源：海港网-《海港日报》", "海港网-海港日报"),
        ("来源：转载", None),
        ("来源： 作者：张三", None),
        ("图片来源：海港图库", None),
        ("艺术来源于生活", None),
        ("收入来源不稳定", None),
    ],
)
def test_read_source(text, source):
    assert read_source(text) == source
