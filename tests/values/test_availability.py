import pytest

from vbspider.values.availability import read_statement

SAID = {
    "in": """
        有货|现货，下单后24小时内发出|库存充足，售完即止|现货 即将涨价|Back in stock!|In stock, will ship soon
        In stock and will be sent today|¡De nuevo en stock!|Wieder lieferbar|Lieferbar in 2-3 Tagen
        De nouveau disponible|Only 3 left, almost sold out|Снова в наличии|No minimum order: in stock
        Em estoque no armazém|在庫あり""",
    "out": """
        暂时没有现货|该商品已售罄|所选地区暂时无货|暂无现货|已断货|Not currently in stock|We don't have this in stock
        Sold out - back soon|Out of stock until next week|No hay en stock|Ya no está disponible|Nicht lagernd
        In stock: No|Leider nicht mehr auf Lager|N'est plus en stock|Não temos em estoque|Товара нет на складе
        Out of stock, notify me""",
    "awaited": """
        即将到货|补货中|预计3月5日有货|很快就会有货|Will be back in stock|Back in stock soon|Back in stock on 5 March
        Expected in stock next week|Available soon|Coming soon|¡Pronto volverá a estar en stock!
        Estará disponible en breve|Bald wieder auf Lager|Wieder lieferbar ab 15.03.|Bientôt de retour en stock
        Sera de nouveau disponible|Em breve em estoque|Presto di nuovo disponibile|Binnenkort weer op voorraad
        Скоро будет в наличии|入荷待ち""",
    "alert": """
        到货通知|缺货登记|有货时通知我|到货后提醒我|Notify me|Email me when back in stock|Join the waitlist|Avísame
        Get notified by email when this product is in stock|Avísame cuando esté disponible|Avise-me quando chegar
        Bei Verfügbarkeit benachrichtigen|Prévenez-moi|Сообщить о поступлении|再入荷のお知らせ|재입고 알림""",
    None: """
        即将售罄|售完即止|如遇缺货，我们将联系您|请问有货吗|降价通知|Almost sold out|Never out of stock
        Is it in stock?|If an item is out of stock we refund you|Notify me when the price drops|Email me this page
        Casi agotado|Fast ausverkauft|Bientôt épuisé|The first run was sold out in a day|Available in red
        Tell me more about oak""",
}


@pytest.mark.parametrize("meaning", SAID)
def test_a_line_means_what_its_tense_and_mood_say(meaning):
    texts = [text.strip() for line in SAID[meaning].strip().splitlines() for text in line.split("|")]
    assert {text: said for text in texts if (said := read_statement(text)) != meaning} == {}
