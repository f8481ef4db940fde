"""Questions and passages on which a compiled model must agree with its original."""

PROBES = [
    (
        "How often must the filter be replaced?",
        "Replace the intake filter every 500 operating hours, or sooner if the pressure falls under 4 bar. "
        "Switch the pump off first, and wait until the housing has cooled. Keep the old seal for inspection.",
    ),
    (
        "What is the notice period?",
        "Either party may end this agreement with 45 days' written notice. Fees that were paid in advance "
        "are returned in proportion, unless the agreement ends because of a breach.",
    ),
    (
        "How many units were shipped in the second quarter?",
        "Shipments by quarter, in thousands. First 1,204 1,118. Second 1,377 1,290. Third 986 (12) 4.5%.",
    ),
    (
        "Where does the river begin?",
        "The Danube rises in the Black Forest and crosses ten countries on its way to the Black Sea. Vienna, "
        "Budapest and Belgrade stand on its banks, and its delta is home to some three hundred kinds of bird.",
    ),
    (
        "Who may approve travel?",
        "Journeys abroad need the approval of a head of department. Book trains in second class.",
    ),
    (
        "Wie lange gilt die Garantie?",
        "Die Garantie gilt zwei Jahre ab dem Kaufdatum und umfasst alle Teile außer dem Akku.",
    ),
    ("¿Cuándo abre la biblioteca?", "La biblioteca abre de lunes a viernes a las nueve de la mañana."),
    ("Сколько стоит доставка?", "Доставка по городу стоит триста рублей и занимает два дня."),
    ("会议在哪里举行？", "年度会议将于三月在上海举行，所有部门都要派代表参加。"),
    ("متى يبدأ الدوام؟", "يبدأ الدوام في الساعة الثامنة صباحا وينتهي في الرابعة مساء."),
]

# For entailment models: the index of a passage above, and a statement that follows from it, or does not.
STATEMENTS = [
    (0, "The filter needs replacing after 500 hours of operation at the latest."),
    (0, "The old seal should be thrown away."),
    (0, "A technician must replace the filter."),
    (1, "Notice has to be given in writing."),
    (1, "Fees paid in advance are always returned."),
    (3, "Belgrade lies on the Danube."),
    (3, "The river flows from the Black Sea to the Black Forest."),
    (4, "A head of department has to approve a trip to another country."),
    (4, "Flights may be booked in business class."),
    (5, "Der Akku ist von der Garantie ausgenommen."),
    (6, "La biblioteca abre los domingos."),
    (7, "Доставка занимает два дня."),
]
