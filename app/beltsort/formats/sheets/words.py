"""The words that labs write in their sheets, folded as `fold` folds a cell."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "ı": "i"})


def fold(text: str) -> str:
    """Without case or accents. A name is short, so only the start of a long text counts."""
    text = text[:120]
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN)


def _words(text: str) -> frozenset[str]:
    return frozenset(map(fold, text.split()))


HEIGHT = _words("""
    height heights heigth hight hgt höhe höhen hoehe výška výšky hauteur hauteurs altura alturas
    alto altezza altezze hoogte höjd højde høyde korkeus wysokość magasság višina visina înălțime
    înălțimea yükseklik yüksekliği aukštis augstums kõrgus alçada tinggi высота висота височина
    висина ύψος גובה ارتفاع الارتفاع 高さ 高度 높이
""")
# Languages that write "specimen height" as one word.
HEIGHT_ENDINGS = tuple(
    _words("height höhe hoehe hoogte höjd højde høyde korkeus magasság 高さ 高度 높이")
)
# Beside a height word, these name something else.
NOT_HEIGHT = _words("""
    ratio tolerance tol deviation dev sd std stdev error err uncertainty change loss delta diff
    difference unit units gauge gage rank class ok check checked by date verhältnis toleranz
    abweichung einheit odchylka écart tolérance tolerancia δ nominal nominale target drop soll
    sollhöhe nennhöhe fallhöhe jmenovitá unknown
""")
# What people write of a sample that has no height. It is never a note or a name.
MISHAP = re.compile(
    r"\b(?:(?:^no|not|too|bad|nicht|keine?|pas) \w|broken?\b|(?:chip|snap|drop)ped|cracked|damaged"
    r"|lost\b|missing|failed|gebrochen|defekt|fehlt|casse|roto\b)"
)
# A column with such a name holds measurements, even where they happen to run 1, 2, 3.
LENGTHS = _words("""
    length width thickness diameter depth size länge breite dicke durchmesser délka šířka tloušťka
    longueur largeur épaisseur diamètre longitud ancho espesor diámetro длина ширина толщина
""")
# With no height beside it, a column of such a name holds the heights.
SIZES = _words("""
    length size länge délka longueur longitud длина value values reading readings measurement
    measurements result results data gauge wert messwert messwerte
""")
# These are no heights, even in a sheet's only column of numbers.
OTHER_QUANTITIES = _words("""
    mass weight force load strength stress density time age temperature masse gewicht kraft
    festigkeit dichte zeit temperatur hmotnost síla poids temps température masa massa peso fuerza
    масса вес
""")
SAMPLE = _words("""
    sample samples specimen specimens item part piece probe proben probekörper prüfkörper prüfling
    vzorek vzorku vzorka těleso échantillon éprouvette muestra probeta amostra campione provino
    monster prov prøve näyte próbka próbki minta uzorak numune образец образца проба зразок δείγμα
    試料 样品 试样 시료 core cube cylinder prism würfel zylinder prisma bohrkern coupon
    versuch corpo tube vial
""")
ID = _words("""
    id ids barcodes codes scan identifier identification ident barcode code uid serial kennzeichnung
    kennung označení
    identifiant identificador código codice kod oznaczenie шифр 编号
""")
NAME = _words("""
    name label designation tag mark ref reference bezeichnung název nom nombre nome naam namn navn
    nazwa название имя repère
""")
NUMBER = _words("""
    no nr num number n # index idx pos position slot row origin lfd nummer číslo č numéro lp номер
    番号
""")
# These say whose id it is, as in `Lab ref`, and alone name nothing.
ID_QUALIFIERS = _words("lab laboratory scanned test spec prova")
POSITION = _words("""
    pos rackpos beltpos platz stellplatz steckplatz pozice pozícia pozycja posición posizione
    posição positie emplacement позиция 位置
""")
WELL_PARTS = ([("row",), ("reihe",)], [("column",), ("col",), ("spalte",)])
FILLER = _words("of the in de del du des der la l d di do da value values wert valeur valor")
UNIT_HEADINGS = _words("unit units uom einheit jednotka unité unidad unità jednostka")

# What a summary row's label says, with spaces and stops taken out. No sample is called this.
STATISTICS = {
    "mean": _words("""
        mean average averages avg arithmeticmean mittelwert mittelwerte mittel durchschnitt
        průměr priemer moyenne promedio gemiddelde medelvärde gennemsnit
        gjennomsnitt keskiarvo średnia átlag ortalama среднее среднеезначение 平均 平均值 平均値
        aritmetickýprůměr arithmetischesmittel середнє prosjek povprečje μέσοςόρος 평균
    """),
    "median": _words("median médiane mediana медиана"),
    "total": _words("""
        total totals subtotal grandtotal sum summe gesamt gesamtsumme zwischensumme insgesamt celkem
        součet spolu somme totale totaal totalt summa razem összesen toplam итого всего сумма 合計
        合计
    """),
    "count": _words("count anzahl počet cantidad aantal antal liczba количество"),
    "min": _words("minimum mínimo minimalwert kleinstwert минимум"),
    "max": _words("maximum máximo massimo maksimum maximalwert größtwert максимум"),
    "spread": _words("""
        stdev stddev stdevs stdevp standarddeviation stddeviation deviation variance stabw stdabw
        standardabweichung standardabw varianz spannweite variationskoeffizient standarderror
        coefficientvariation coeffvar směrodatnáodchylka smodch odchylka écarttype
        desviaciónestándar desviacióntípica desviopadrão deviazionestandard standaarddeviatie
        odchyleniestandardowe szórás desviación desvestándar desvest desvio desvpad
    """),
}
# These may be a sample's id as well, so the row's value has to bear them out.
SHORT_STATISTICS = {
    "mean": _words("media medio mw moy ave av ø ⌀ x̄ xbar m"),
    "total": _words("suma soma somma som σ ∑ tot"),
    "count": _words("n number samples specimens nombre"),
    "min": _words("min мин lowest"),
    "max": _words("max макс highest"),
    "spread": _words("s sd std cv cov v ν var rsd sem range"),
}
# Anywhere in a label, these make its number a condition of the test.
CONDITIONS = _words("""
    temperature humidity nominal tolerance limit temperatur luftfeuchte soll sollwert toleranz
    grenzwert teplota vlhkost température temperatura
""")
# The first word of a line about the sheet, not about a sample.
NOTES = _words("""
    note notes remark remarks comment comments operator technician tester date signed signature
    approved checked reviewed verified tested measured printed generated exported created prepared
    source page end target copyright confidential bemerkung bemerkungen anmerkung
    hinweis prüfer bearbeiter datum unterschrift geprüft gemessen erstellt gedruckt freigegeben
    seite ende poznámka poznámky měřil zkoušel schválil vypracoval podpis strana konec
    remarque remarques opérateur visa fin nota notas observaciones operador fecha firma
    página data uwagi strona примечание дата подпись
""")
# With the words above, these make up the names of a letterhead's fields, as in `Order no.`
FIELDS = _words("""
    order job run series serie project report client customer lab laboratory room method standard
    machine instrument device serial speed rate year version revision phone tel fax batch lot
    projekt
    bericht kunde labor raum norm maschine alter prüfalter jahr charge zakázka commande projet
    pedido proyecto заказ
""")
# Whatever comes before one of these, as in `Invoice no.` or `Prüfauftrag`, its number is no height.
FIELD_ENDING = re.compile(r"(?: (?:no|nr|number|id|code|order)|\wnummer|auftrag|temperatur)$")
PAGE = _words("page seite strana página strona blatt")
GROUP = _words("series serie batch lot group set tray rack charge gruppe reihe skupina grupo lote")
