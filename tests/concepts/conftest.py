import pytest


@pytest.fixture(scope="session")
def sentences():
    return [
        "院子里养了一只狗和两只猫。",
        "山上有一只老虎，还有一条狗。",
        "他养了三只狗。",
        "路上开来一辆汽车和两辆卡车。",
        "公司买了一辆轿车。",
        "她穿着一件衬衫和一件外套。",
        "這是一件毛衣。",
    ]
